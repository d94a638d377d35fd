presil_library(sim_rtl_waves_tap SOURCES tap.cpp USES sim_rtl_plugin sim_session)
presil_library(sim_rtl_waves_collector SOURCES collector.cpp last_steps.cpp layout.cpp merge.cpp
               USES sim_rtl_ports sim_rtl_waves_tap traces_waves)
target_link_libraries(cli_parts INTERFACE sim_rtl_waves_collector)
