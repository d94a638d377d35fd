presil_library(board_processes
  SOURCES address_space.cpp caller.cpp process_table.cpp protections.cpp stack_table.cpp
          thread_states.cpp
  USES board_link fpga_memory session
  PRIVATE util_native)
