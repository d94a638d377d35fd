# What both `presil run` and the board's process know of a board of the family "soc".
presil_library(sim_board_soc_description SOURCES board_file.cpp engines.cpp layout.cpp nodes.cpp sysfs.cpp
               USES models_base_strided models_boards sim_board_link sim_rtl_adapter_common sim_rtl_build sim_session util_codec)
