presil_library(fpga_board SOURCES parse_board.cpp USES boards fpga_engines)
