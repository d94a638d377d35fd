pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
presil_library(traces_recording SOURCES memory_image.cpp reader.cpp recorded_board.cpp writer.cpp
               USES util_os traces_events PRIVATE traces_events_hash PkgConfig::zstd)
