# What the interposer loads at the first open: the kernel driver's part, on top of a Platform.
presil_library(presil_fpga MODULE
  SOURCES board.cpp caller.cpp injector.cpp kd_ioctls.cpp mappings.cpp memory_ioctls.cpp
          one_thread.cpp poll_watch.cpp register_port.cpp simulator.cpp traffic_log.cpp traps.cpp
          unwinder.cpp
  PRIVATE bridge fpga_board fpga_checks fpga_faults fpga_trace rtl_adapter session x86)
set_target_properties(presil_fpga PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_options(presil_fpga PRIVATE -Wl,-z,defs -Wl,-Bsymbolic)
