presil_library(session
  SOURCES collector.cpp event_pump.cpp finding_text.cpp line_printer.cpp reporter.cpp ring.cpp
          shared_log.cpp suppressions.cpp symbolizer.cpp wire.cpp
  USES boards findings os trace_events
  PRIVATE Boost::json bridge json_text)
add_dependencies(session presil-symbolizer)
