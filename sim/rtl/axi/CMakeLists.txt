# The vector unit's NRAM stalls in the same way as an AXI channel.
add_library(sim_rtl_axi_stalls INTERFACE)
target_link_libraries(sim_rtl_axi_stalls INTERFACE sim_session)
presil_show_headers(sim_rtl_axi_stalls INTERFACE)
