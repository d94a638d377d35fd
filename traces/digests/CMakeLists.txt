presil_library(trace_digests SOURCES digests.cpp digests_json.cpp golden.cpp USES os trace_events
               PRIVATE Boost::json toml_file trace_hash)
