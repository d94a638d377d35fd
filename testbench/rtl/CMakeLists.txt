set(rtl "${PROJECT_SOURCE_DIR}/rtl")
set(narrow "${CMAKE_CURRENT_SOURCE_DIR}/narrow.toml")
presil_design(rtl_narrow tests/rtl-narrow.so --board "${narrow}" "${rtl}" DEPENDS "${narrow}")
presil_test(rtl_test SOURCES design_test.cpp digest_test.cpp findings_test.cpp rtl_test.cpp
            USES fpga_rig sim_rtl_adapter sim_rtl_build
            NEEDS rtl_designs rtl_narrow)

presil_program(endings tests SOURCES endings.cpp USES paddle_mobile_v2)
presil_program(timed_cases tests SOURCES timed_cases.cpp ../board/programs/main.cpp)
target_include_directories(timed_cases PRIVATE ../board/programs)
presil_test(rtl_command_line_test SOURCES command_line_test.cpp timing_test.cpp waves_test.cpp
            USES traces_waves NEEDS endings product rtl_narrow timed_cases)

# The slow checks: ./dev check NAME.
function(presil_check name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PROGRAM "ARGS;USES;NEEDS")
  set(program ${arg_PROGRAM})
  if(NOT program)
    string(MAKE_C_IDENTIFIER check_${name} program)
    presil_program(${program} tests SOURCES ${program}.cpp USES test_support ${arg_USES})
  endif()
  add_custom_target(check-${name} USES_TERMINAL VERBATIM
                    COMMAND "${CMAKE_COMMAND}" -E env "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache"
                            $<TARGET_FILE:${program}> ${arg_ARGS})
  add_dependencies(check-${name} ${program} ${arg_NEEDS})
endfunction()

presil_check(long USES fpga_rig sim_rtl_adapter NEEDS rtl_designs)

foreach(form fp16 int8)
  string(REPLACE fp16 v2 board ${form})
  string(REPLACE int8 v2-int8 board ${board})
  file(READ "${PROJECT_SOURCE_DIR}/models/boards/${board}.toml" text)
  string(REPLACE "width_bits = 128" "width_bits = 256" text "${text}")
  file(CONFIGURE OUTPUT ${form}-256.toml CONTENT "${text}")
  presil_design(rtl_${form}_256 tests/rtl-${form}-256.so
                --board "${CMAKE_CURRENT_BINARY_DIR}/${form}-256.toml" "${rtl}")
  presil_design(rtl_${form}_counted tests/counted/rtl-${form}.so --coverage --board ${board} "${rtl}")
endforeach()
presil_design(rtl_narrow_counted tests/counted/rtl-narrow.so --coverage --board "${narrow}" "${rtl}")

presil_check(timing ARGS "${PROJECT_SOURCE_DIR}/docs/rtl-timing.svg" USES fpga_rig sim_rtl_adapter
             NEEDS rtl_designs rtl_fp16_256 rtl_int8_256)
presil_check(coverage ARGS $<TARGET_FILE:rtl_test> "${PROJECT_BINARY_DIR}/tests/counted"
             USES sim_rtl_build NEEDS rtl_test rtl_fp16_counted rtl_int8_counted rtl_narrow_counted)

add_custom_target(check-synth USES_TERMINAL VERBATIM
                  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_synth.sh" fpga "${rtl}"
                          "${PROJECT_BINARY_DIR}/synth")

# The benchmark's baselines hold the same RTL, linked straight in.
execute_process(COMMAND "${PRESIL_VERILATOR}" --getenv VERILATOR_ROOT OUTPUT_VARIABLE verilator_root
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(verilated STATIC "${verilator_root}/include/verilated.cpp"
                             "${verilator_root}/include/verilated_threads.cpp")
target_include_directories(verilated SYSTEM PUBLIC "${verilator_root}/include"
                                                   "${verilator_root}/include/vltstd")
target_compile_options(verilated PRIVATE -O3 -w -fno-pic -fpie -g0)
target_compile_definitions(verilated PUBLIC VL_TIME_CONTEXT)
set_target_properties(verilated PROPERTIES EXCLUDE_FROM_ALL ON)

# presil_baseline(TARGET CLASS cc|sc LIST [VERILATOR_ARGUMENT...])
function(presil_baseline target class mode list)
  file(GLOB_RECURSE rtl_files "${PROJECT_SOURCE_DIR}/rtl/*.sv" "${PROJECT_SOURCE_DIR}/host/*.sv"
       "${PROJECT_SOURCE_DIR}/testbench/bench/*.sv")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${class}")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/verilate.cmake")
  add_custom_command(OUTPUT "${folder}/all.cc" "${folder}/${class}.h" VERBATIM
                     DEPENDS ${rtl_files} "${script}"
                     COMMAND "${CMAKE_COMMAND}" "-DVERILATOR=${PRESIL_VERILATOR}" -DMODE=${mode}
                             -DNAME=${class} "-DLIST=${PROJECT_SOURCE_DIR}/rtl/${list}"
                             "-DFOLDER=${folder}" "-DMORE=${ARGN}" -P "${script}")
  add_library(${target} STATIC "${folder}/all.cc")
  target_include_directories(${target} SYSTEM PUBLIC "${folder}")
  target_compile_options(${target} PRIVATE -O3 -w -fno-pic -fpie -g0
                         "SHELL:-mllvm -x86-promote-anyext-load=false")
  target_link_libraries(${target} PUBLIC verilated)
endfunction()

presil_baseline(rtl_bare Vbare cc fpga.f)
presil_baseline(rtl_usual Vusual sc fpga.f)
presil_baseline(scaler_bare Vscaler cc ../host/soc/examples/scaler.f)
presil_baseline(twenty_fpgas_bare Vtwenty cc ../testbench/bench/soc/twenty_fpgas.f)
set_target_properties(twenty_fpgas_bare PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_libraries(rtl_usual PUBLIC PkgConfig::SystemC)
presil_bench(rtl SOURCES rtl_bench.cpp 
             USES fpga_rig sim_rtl_adapter rtl_bare rtl_usual models_base_systemc)
target_compile_options(bench_rtl PRIVATE -O3)
