presil_library(traces_timeline SOURCES layer_profile.cpp profile.cpp timeline.cpp
               USES traces_bytes util_os traces_events
               PRIVATE util_json_text)
