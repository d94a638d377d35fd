-F ../../../rtl/fpga.f
twenty_fpgas.sv
