# The board's own process, which `presil run` starts.
presil_program(presil-board libexec
  SOURCES gdb_runs.cpp kernel.cpp main.cpp mappings.cpp placement.cpp server.cpp
  USES sim_board_crashes sim_board_drivers sim_board_soc)
