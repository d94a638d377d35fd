presil_library(session
  SOURCES collector.cpp event_pump.cpp finding_text.cpp reporter.cpp ring.cpp
          shared_log.cpp suppressions.cpp symbolizer.cpp wire.cpp
  USES boards findings os trace_events
  PRIVATE Boost::json bridge json_text)

find_program(PRESIL_SYMBOLIZER llvm-symbolizer-19 REQUIRED)
target_compile_definitions(session PRIVATE PRESIL_SYMBOLIZER="${PRESIL_SYMBOLIZER}")
