// Xilinx's flip-flop with an enable and a synchronous reset.
module FDRE #(
    parameter logic INIT = 1'b0
) (
    input  logic C,
    input  logic CE,
    input  logic R,
    input  logic D,
    output logic Q
);
  initial Q = INIT;

  always @(posedge C) begin
    if (R) Q <= 1'b0;
    else if (CE) Q <= D;
  end
endmodule
