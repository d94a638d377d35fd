# Programs that the tests run under presil. They are built as a user's would be.
set(cases programs/bugs.cpp programs/coherence.cpp programs/files.cpp programs/instructions.cpp
          programs/layers.cpp programs/main.cpp programs/modes.cpp programs/polls.cpp
          programs/processes.cpp programs/sharing.cpp programs/signal_masks.cpp)
set(few_cases programs/files.cpp programs/main.cpp programs/processes.cpp)
presil_program(driver_cases tests SOURCES ${cases})
presil_program(driver_cases_asan tests SOURCES ${few_cases})
presil_program(driver_cases_static tests SOURCES programs/stepped.cpp)
presil_program(driver_stepped tests SOURCES programs/stepped.cpp)
presil_program(driver_own_systemc tests SOURCES programs/own_systemc.cpp USES PkgConfig::SystemC)
target_compile_options(driver_cases PRIVATE -g -D_FORTIFY_SOURCE=2)
target_compile_options(driver_cases_asan PRIVATE -O0 -fno-sanitize=all -fsanitize=address)
target_link_options(driver_cases_asan PRIVATE -fsanitize=address)
foreach(program driver_cases driver_cases_static driver_stepped)
  target_compile_options(${program} PRIVATE -fno-sanitize=all)  # their bugs are meant
endforeach()
set_target_properties(driver_cases_static PROPERTIES LINK_LIBRARIES "")
target_link_options(driver_cases_static PRIVATE -static -fno-sanitize=all -Qunused-arguments)
target_compile_options(driver_stepped PRIVATE -O0 -g)

# g++ links its sanitizer as a shared library, which wants to be loaded first.
file(GLOB headers programs/*.h)
set(gcc_asan "${PROJECT_BINARY_DIR}/tests/driver_cases_gcc_asan")
add_custom_command(OUTPUT "${gcc_asan}"
                   COMMAND g++ -std=c++20 -w -fsanitize=address ${few_cases} -o "${gcc_asan}"
                   DEPENDS ${few_cases} ${headers}
                   WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM)
add_custom_target(driver_cases_gcc DEPENDS "${gcc_asan}")

presil_test(fpga_run_test
  SOURCES checks_test.cpp command_line_test.cpp kills_test.cpp layers_test.cpp programs_test.cpp
          shared_board_test.cpp tools_test.cpp
  USES Boost::json
  NEEDS product driver_cases driver_cases_asan driver_cases_gcc driver_cases_static
        driver_own_systemc driver_stepped)

presil_program(soc_cases tests
  SOURCES programs/main.cpp soc/programs/bugs.cpp soc/programs/bursts.cpp
          soc/programs/clocks.cpp soc/programs/nodes.cpp soc/programs/pairs.cpp)
target_compile_options(soc_cases PRIVATE -g -fno-sanitize=all)  # their bugs are meant
presil_test(soc_run_test SOURCES soc/buses_test.cpp soc/designs_test.cpp soc/drivers_test.cpp
                                 soc/full_bus_test.cpp
  NEEDS product soc_cases)

presil_program(summer_driver tests SOURCES soc/programs/summer_driver.cpp)
target_compile_options(summer_driver PRIVATE -g)
add_library(summer_model MODULE soc/designs/summer_model.cpp)
target_link_libraries(summer_model PRIVATE models_device)
target_compile_options(summer_model PRIVATE -g -O1)
set_target_properties(summer_model PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
presil_own_code(summer_model)
presil_test(soc_engines_test SOURCES soc/models_test.cpp soc/traces_test.cpp USES traces_waves
  NEEDS product soc_cases summer_driver summer_model)
presil_test(soc_clocks_test SOURCES soc/clocks_test.cpp USES traces_waves NEEDS product soc_cases)
