presil_library(regress
  SOURCES attempt.cpp command_line.cpp drawing.cpp examiner.cpp excerpt.cpp explanation.cpp
          folder.cpp junit.cpp page.cpp pool.cpp result.cpp runner.cpp slurm.cpp suite.cpp
          summary.cpp tally.cpp update.cpp
  USES boards trace_digests
  PRIVATE Boost::json cli_command json_text recording_text rtl_plugin trace_hash waves)
presil_cli_part(regress_command SOURCES regress_command.cpp USES regress)
