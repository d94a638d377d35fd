presil_library(recording_text SOURCES compare.cpp cursor.cpp USES fpga_board trace_recording
               PRIVATE trace_hash)
presil_cli_part(log_command SOURCES log_command.cpp USES recording_text)
