presil_test(waves_test SOURCES diff_test.cpp files_test.cpp USES waves NEEDS presil)
presil_bench(waves SOURCES waves_bench.cpp NEEDS endings)

# ./dev check fuzz-vcd. The readers are compiled again, with the sanitizers.
get_target_property(sources waves SOURCES)
list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/traces/waves/")
add_library(waves_sanitized STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(waves_sanitized PUBLIC $<TARGET_PROPERTY:waves,INCLUDE_DIRECTORIES>)
target_link_libraries(waves_sanitized PUBLIC fst os)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(waves_sanitized PUBLIC ${sanitizers} -D_GLIBCXX_ASSERTIONS)
set_target_properties(waves_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
presil_program(fuzz_vcd tests SOURCES fuzz_vcd.cpp USES waves_sanitized)
set_target_properties(fuzz_vcd PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_options(fuzz_vcd PRIVATE ${sanitizers})
add_custom_target(check-fuzz-vcd USES_TERMINAL VERBATIM
                  COMMAND "${CMAKE_COMMAND}" -E make_directory corpus
                  COMMAND fuzz_vcd -max_total_time=120 -max_len=4096 -timeout=20 corpus
                          "${CMAKE_CURRENT_SOURCE_DIR}/samples")
