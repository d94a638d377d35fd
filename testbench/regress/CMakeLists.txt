# presil_faulty_design(TARGET NAME SCRIPT DEPENDS FILE...) builds tests/NAME.so with a script that
# uses plant.cmake.
function(presil_faulty_design target name script)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" DEPENDS)
  set(folder "${PROJECT_BINARY_DIR}/tests/${name}")
  add_custom_command(OUTPUT "${folder}.so"
    COMMAND "${CMAKE_COMMAND}" -E env "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache"
            "${CMAKE_COMMAND}" "-DPRESIL=$<TARGET_FILE:presil>" "-DFOLDER=${folder}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}"
    DEPENDS ${script} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plant.cmake" ${arg_DEPENDS} VERBATIM)
  add_custom_target(${target} DEPENDS "${folder}.so")
  add_dependencies(${target} product)
endfunction()

presil_faulty_design(rtl_faulty rtl-faulty faulty_design.cmake
                     DEPENDS control_faults.cmake "${PROJECT_BINARY_DIR}/lib/rtl-fp16.so")

foreach(program never_restarts reads_back take_turns)
  presil_program(${program} tests SOURCES programs/${program}.c)
  target_include_directories(${program} PRIVATE "${PROJECT_SOURCE_DIR}/host/fpga/examples")
endforeach()

add_library(regress_fixture INTERFACE)
presil_show_headers(regress_fixture INTERFACE)

presil_test(traces_test
  SOURCES digests_test.cpp processes_test.cpp recording_test.cpp replay_test.cpp timeline_test.cpp
  USES Boost::json sim_board_trace traces_digests traces_recording traces_waves
  NEEDS product driver_cases mlu_programs never_restarts rtl_faulty take_turns)
presil_test(regress_test SOURCES failures_test.cpp suite_test.cpp
            NEEDS product driver_cases mlu_programs rtl_faulty)

presil_test(control_test SOURCES control_test.cpp USES Boost::json
            NEEDS product driver_cases mlu_programs reads_back rtl_faulty)

presil_faulty_design(rtl_faulty_unit rtl-faulty-unit faulty_unit.cmake
                     DEPENDS "${PROJECT_BINARY_DIR}/lib/rtl-mlu300.so")
presil_test(vector_random_test SOURCES vector_random_test.cpp USES Boost::json
            NEEDS mlu_program_unit product rtl_faulty_unit)

# presil's own suites. ./dev build update-goldens stores their digests anew.
add_custom_target(update-goldens)
foreach(suite fpga mlu)
  set(run "${CMAKE_COMMAND}" -E env --modify "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/examples"
          --modify "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/tests/mlu"
          $<TARGET_FILE:presil> regress "${CMAKE_CURRENT_SOURCE_DIR}/suites/${suite}.toml"
          --fresh --out "${PROJECT_BINARY_DIR}/regress/${suite}")
  add_test(NAME Suite.${suite} COMMAND ${run})
  add_custom_command(TARGET update-goldens POST_BUILD COMMAND ${run} --update VERBATIM)
endforeach()
add_dependencies(update-goldens product mlu_programs)

add_test(NAME Regress.OnSlurm
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh" "${PROJECT_BINARY_DIR}")
set_tests_properties(Regress.OnSlurm PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)

presil_bench(regress SOURCES regress_bench.cpp USES test_support)
