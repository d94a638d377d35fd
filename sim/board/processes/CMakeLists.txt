presil_library(sim_board_processes
  SOURCES address_space.cpp caller.cpp process_table.cpp protections.cpp stack_table.cpp
          thread_states.cpp
  USES sim_board_link sim_board_memory sim_session
  PRIVATE util_native)
