presil_name_sources_relative()
presil_ship_files(examples . *.sv *.c *.cpp)
presil_program(scaler_driver examples SOURCES scaler_driver.c)
target_compile_options(scaler_driver PRIVATE -g)

add_library(scaler_model MODULE scaler_model.cpp)
target_link_libraries(scaler_model PRIVATE models_device)
presil_own_code(scaler_model)
presil_ship_target(scaler_model examples)

set(board "${PROJECT_BINARY_DIR}/scaler.toml")
add_custom_target(demo-soc
  COMMAND "${CMAKE_COMMAND}" -E echo "== Any AXI design under its Linux driver, in host/soc/examples:"
  COMMAND "${CMAKE_COMMAND}" -E echo "presil init scaler.sv --model libscaler_model.so -o scaler.toml"
  COMMAND presil init scaler.sv --model $<TARGET_FILE:scaler_model> --force -o "${board}"
  COMMAND "${CMAKE_COMMAND}" -E echo "presil run --board scaler.toml --engine lockstep -- ./scaler_driver"
  COMMAND presil run --board "${board}" --engine lockstep -- $<TARGET_FILE:scaler_driver>
  DEPENDS product
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

add_custom_target(lint-scaler VERBATIM WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                  COMMAND "${PRESIL_VERILATOR}" --lint-only -Wall scaler.sv)
add_dependencies(lint-extra lint-scaler)
