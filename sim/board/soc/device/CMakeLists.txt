add_library(sim_board_soc_device INTERFACE)
target_link_libraries(sim_board_soc_device INTERFACE sim_board_memory sim_board_soc_description
                      sim_rtl_adapter_any)
presil_show_headers(sim_board_soc_device INTERFACE)
