// Xilinx's input buffer.
module IBUF (
    input  logic I,
    output logic O
);
  assign O = I;
endmodule
