# A board's devices and its time, under a program or in a replay.
presil_library(sim_board_soc_platform
  SOURCES memory_changes.cpp platform.cpp read_digest.cpp recorder.cpp
  USES sim_board_soc_device traces_bytes
  PRIVATE sim_board_soc_lockstep sim_board_soc_model)
