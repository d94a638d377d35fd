presil_library(sim_session
  SOURCES collector.cpp event_pump.cpp finding_keys.cpp finding_text.cpp leaks.cpp line_printer.cpp located.cpp
          reporter.cpp ring.cpp shared_log.cpp suppressions.cpp symbolizer.cpp
  USES models_boards util_codec models_base_findings util_os traces_events
  PRIVATE Boost::json util_json_text sim_session_variables util_native)
add_dependencies(sim_session presil-symbolizer)
