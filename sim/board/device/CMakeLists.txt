presil_library(sim_board_device
  SOURCES board.cpp cpu_accesses.cpp injector.cpp poll_watch.cpp register_port.cpp traffic_log.cpp
  USES sim_board_processes sim_board_checks sim_board_faults sim_board_trace
  PRIVATE models_fpga_board_file sim_rtl_adapter)
