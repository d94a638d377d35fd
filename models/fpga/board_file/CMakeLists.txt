presil_library(models_fpga_board_file SOURCES parse_board.cpp
               USES models_boards models_fpga_engines)
