presil_library(session
  SOURCES collector.cpp event_pump.cpp finding_text.cpp leaks.cpp line_printer.cpp located.cpp
          reporter.cpp ring.cpp shared_log.cpp suppressions.cpp symbolizer.cpp
  USES boards codec findings os trace_events
  PRIVATE Boost::json json_text session_variables util_native)
add_dependencies(session presil-symbolizer)
