presil_cli_part(diff_command SOURCES diff_command.cpp wave_report.cpp USES recording_text waves)
