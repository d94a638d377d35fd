// Xilinx's shift register of 16 bits, of which the address chooses one.
module SRL16E #(
    parameter logic [15:0] INIT = '0
) (
    input  logic CLK,
    input  logic CE,
    input  logic D,
    input  logic A0,
    input  logic A1,
    input  logic A2,
    input  logic A3,
    output logic Q
);
  logic [15:0] stages = INIT;

  always @(posedge CLK) if (CE) stages <= {stages[14:0], D};
  assign Q = stages[{A3, A2, A1, A0}];
endmodule
