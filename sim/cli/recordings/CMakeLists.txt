presil_library(sim_cli_recordings_text SOURCES compare.cpp cursor.cpp soc_operation.cpp
               USES traces_bytes models_fpga_board_file traces_recording
               PRIVATE traces_events_hash)
presil_cli_part(sim_cli_recordings SOURCES log_command.cpp USES sim_cli_recordings_text)
