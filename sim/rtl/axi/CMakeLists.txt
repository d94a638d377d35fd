# The vector unit's NRAM stalls in the same way, and needs nothing else from here.
add_library(rtl_stalls INTERFACE)
target_link_libraries(rtl_stalls INTERFACE session)
presil_show_headers(rtl_stalls INTERFACE)

presil_library(rtl_axi SOURCES axi_memory.cpp axi_monitor.cpp write_log.cpp
               USES findings fpga_models rtl_plugin rtl_stalls)
