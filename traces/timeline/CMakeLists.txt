presil_library(trace_timeline SOURCES profile.cpp timeline.cpp USES os trace_events
               PRIVATE json_text)
