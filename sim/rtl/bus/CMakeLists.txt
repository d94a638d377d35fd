# What stands at the bus ports of any design.
presil_library(sim_rtl_bus
  SOURCES apb_master.cpp axi_master.cpp bins.cpp burst.cpp handshake.cpp memory_port.cpp
          read_side.cpp write_side.cpp
  USES models_base_findings sim_rtl_axi_stalls sim_rtl_ports)
