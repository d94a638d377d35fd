presil_library(fpga_trace SOURCES coverage.cpp recorder.cpp USES fpga_models session
               PRIVATE trace_hash)
