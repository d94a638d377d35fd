// Xilinx's flip-flop with an enable and an asynchronous clear.
module FDCE #(
    parameter logic INIT = 1'b0
) (
    input  logic C,
    input  logic CE,
    input  logic CLR,
    input  logic D,
    output logic Q
);
  initial Q = INIT;

  always @(posedge C or posedge CLR) begin
    if (CLR) Q <= 1'b0;
    else if (CE) Q <= D;
  end
endmodule
