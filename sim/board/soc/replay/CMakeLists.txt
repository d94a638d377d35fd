presil_library(sim_board_soc_replay SOURCES lookahead.cpp recorded_reads.cpp replay.cpp replay_memory.cpp
               USES sim_session
               PRIVATE sim_board_soc_compare sim_board_soc_platform traces_recording)
