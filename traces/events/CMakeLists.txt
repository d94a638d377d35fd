presil_library(traces_events SOURCES codec.cpp USES models_base_strided util_os PRIVATE util_codec)

pkg_check_modules(xxHash REQUIRED IMPORTED_TARGET libxxhash)
presil_library(traces_events_hash SOURCES hash.cpp PRIVATE PkgConfig::xxHash)
