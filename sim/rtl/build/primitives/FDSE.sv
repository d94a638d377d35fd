// Xilinx's flip-flop with an enable and a synchronous set.
module FDSE #(
    parameter logic INIT = 1'b1
) (
    input  logic C,
    input  logic CE,
    input  logic S,
    input  logic D,
    output logic Q
);
  initial Q = INIT;

  always @(posedge C) begin
    if (S) Q <= 1'b1;
    else if (CE) Q <= D;
  end
endmodule
