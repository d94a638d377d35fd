presil_library(sim_rtl_ports SOURCES buses.cpp names.cpp pins.cpp wiring.cpp USES util_os)
