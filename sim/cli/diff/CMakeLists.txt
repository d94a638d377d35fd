presil_cli_part(sim_cli_diff SOURCES diff_command.cpp wave_report.cpp
                USES sim_cli_recordings_text traces_waves)
