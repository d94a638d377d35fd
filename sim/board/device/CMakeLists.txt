presil_library(board_device
  SOURCES board.cpp cpu_accesses.cpp injector.cpp poll_watch.cpp register_port.cpp traffic_log.cpp
  USES board_processes fpga_checks fpga_faults fpga_trace
  PRIVATE fpga_board rtl_adapter)
