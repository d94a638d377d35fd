presil_library(trace_events SOURCES codec.cpp USES strided os PRIVATE codec)

pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)
presil_library(trace_hash SOURCES hash.cpp PRIVATE PkgConfig::xxHash)
