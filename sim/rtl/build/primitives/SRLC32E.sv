// Xilinx's shift register of 32 bits, of which the address chooses one.
module SRLC32E #(
    parameter logic [31:0] INIT = '0
) (
    input  logic       CLK,
    input  logic       CE,
    input  logic       D,
    input  logic [4:0] A,
    output logic       Q,
    output logic       Q31
);
  logic [31:0] stages = INIT;

  always @(posedge CLK) if (CE) stages <= {stages[30:0], D};
  assign Q   = stages[A];
  assign Q31 = stages[31];
endmodule
