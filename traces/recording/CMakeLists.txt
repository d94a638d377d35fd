pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
presil_library(trace_recording SOURCES memory_image.cpp reader.cpp writer.cpp
               USES os trace_events PRIVATE trace_hash PkgConfig::zstd)
