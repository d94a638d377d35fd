# The vector unit's NRAM stalls in the same way, and needs nothing else from here.
add_library(sim_rtl_axi_stalls INTERFACE)
target_link_libraries(sim_rtl_axi_stalls INTERFACE sim_session)
presil_show_headers(sim_rtl_axi_stalls INTERFACE)

presil_library(sim_rtl_axi SOURCES axi_memory.cpp axi_monitor.cpp write_log.cpp
               USES models_base_findings models_fpga sim_rtl_plugin sim_rtl_axi_stalls)
