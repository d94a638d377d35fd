# A user's SystemC module as a device of the board.
presil_library(sim_board_soc_model_module SOURCES module.cpp
               USES models_base_systemc sim_rtl_ports sim_session)
presil_library(sim_board_soc_model SOURCES model_device.cpp sockets.cpp
               USES sim_board_soc_device
               PRIVATE models_soc_payload sim_board_soc_model_module sim_rtl_plugin)
presil_program(presil-model-ports libexec SOURCES ports_main.cpp
               USES sim_board_soc_model_module util_codec)
