presil_library(traces_bytes SOURCES sparse_bytes.cpp USES fmt::fmt PRIVATE traces_events_hash)
