// The NRAM vector unit, for `verilator -F`. The top module is vector_unit.
cells/float_pkg.sv
vector/vector_pkg.sv
vector/lane_pkg.sv
cells/fifo.sv
vector/vector_decoder.sv
vector/vector_walker.sv
vector/nram_reader.sv
vector/lane_spreader.sv
vector/vector_lanes.sv
vector/lane_gatherer.sv
vector/nram_writer.sv
vector/vector_unit.sv
