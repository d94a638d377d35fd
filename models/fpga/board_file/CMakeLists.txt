presil_library(fpga_board SOURCES parse_board.cpp USES boards fpga_models session
               PRIVATE rtl_adapter)
presil_cli_part(fpga_family SOURCES family.cpp USES fpga_board)
