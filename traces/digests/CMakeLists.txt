presil_library(traces_digests SOURCES digests.cpp digests_json.cpp golden.cpp
               USES util_os traces_events
               PRIVATE Boost::json util_toml traces_events_hash)
