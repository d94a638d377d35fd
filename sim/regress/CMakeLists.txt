presil_library(sim_regress
  SOURCES attempt.cpp command_line.cpp coverage_page.cpp differences.cpp drawing.cpp examiner.cpp
          excerpt.cpp explanation.cpp folder.cpp forms.cpp junit.cpp page.cpp pool.cpp printed.cpp
          result.cpp runner.cpp slurm.cpp suite.cpp suite_coverage.cpp
          summary.cpp tally.cpp traced_ports.cpp update.cpp
  USES models_boards sim_rtl_build_options traces_digests
  PRIVATE Boost::json sim_board_soc_description sim_cli util_json_text sim_cli_recordings_text sim_rtl_plugin sim_rtl_ports
          traces_events_hash traces_waves)
presil_cli_part(sim_regress_command SOURCES regress_command.cpp USES sim_regress)
