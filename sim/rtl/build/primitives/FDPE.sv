// Xilinx's flip-flop with an enable and an asynchronous preset.
module FDPE #(
    parameter logic INIT = 1'b1
) (
    input  logic C,
    input  logic CE,
    input  logic PRE,
    input  logic D,
    output logic Q
);
  initial Q = INIT;

  always @(posedge C or posedge PRE) begin
    if (PRE) Q <= 1'b1;
    else if (CE) Q <= D;
  end
endmodule
