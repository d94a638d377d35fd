// An adder on APB, in the style of older cores and of generated code.
`timescale 1ns/1ps
`include "offsets.vh"
module gadget #(parameter HAS_DIFFERENCE=0, parameter WORDS=2) (
  input clk, input rst_n,
  input psel, input penable, input pwrite, input [7:0] paddr, input [31:0] pwdata,
  output reg [31:0] prdata, output pready);

  function integer twice(input integer n);
    twice=n+n;
  endfunction
  localparam BITS=twice(16);

  (* keep *) reg [BITS-1:0] a, b;
  wire [BITS-1:0] result;
  wire writes=psel&penable&pwrite;
  assign pready=1'b1;

  generate if (HAS_DIFFERENCE) begin : with_difference
    assign result=a-b;
  end else begin : with_sum
    assign result=a+b;
  end endgenerate

  always @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      a<=#1 0;
      b<=#1 0;
    end else if (writes) begin
      if (`IS_AT(`OFFSET_A)) a<=#1 pwdata;
      else b<=#1 pwdata;
    end

  always @(*) begin
`include "read.vh"
`ifdef NEVER
    prdata=a*b;
`endif
    if (HAS_DIFFERENCE&&pwrite) prdata=a<<1;
  end

  // No mutant can put a 0 in the place of such an array.
  typedef reg [7:0] pair_t[2];
  pair_t pair, copy;
  assign copy=pair;
endmodule

module spare(input x, input y, output z);
  assign z=x^y;
endmodule
