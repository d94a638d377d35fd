// Xilinx's buffer for a pin that goes both ways.
module IOBUF (
    input  logic I,
    input  logic T,
    output logic O,
    inout  wire  IO
);
  assign IO = T ? 1'bz : I;
  assign O  = IO;
endmodule
