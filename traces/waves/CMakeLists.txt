# GTKWave's FST library, as Debian's Verilator carries it.
find_path(PRESIL_FST_DIR fstapi.c PATHS /usr/share/verilator/include/gtkwave REQUIRED)
find_package(ZLIB REQUIRED)
add_library(fst STATIC "${PRESIL_FST_DIR}/fastlz.c" "${PRESIL_FST_DIR}/fstapi.c"
                       "${PRESIL_FST_DIR}/lz4.c")
target_compile_definitions(fst PRIVATE FST_CONFIG_INCLUDE="fst_config.h" _GNU_SOURCE)
target_compile_options(fst PRIVATE -w -fvisibility=hidden -fno-sanitize=undefined)  # not ours to mend
target_include_directories(fst SYSTEM PUBLIC "${PRESIL_FST_DIR}")
target_link_libraries(fst PUBLIC ZLIB::ZLIB)

presil_library(traces_waves
               SOURCES compare.cpp fst_source.cpp header.cpp pairing.cpp reader.cpp save_file.cpp
                       source.cpp tokens.cpp vcd_header.cpp writer.cpp
               USES util_os PRIVATE fst traces_events_hash)
