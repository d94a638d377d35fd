presil_ship_files(examples . *.sv *.c)
presil_program(scaler_driver examples SOURCES scaler_driver.c)
target_compile_options(scaler_driver PRIVATE -g)

set(board "${PROJECT_BINARY_DIR}/scaler.toml")
add_custom_target(demo-soc
  COMMAND "${CMAKE_COMMAND}" -E echo "== Any AXI design under its Linux driver, in host/soc/examples:"
  COMMAND "${CMAKE_COMMAND}" -E echo "presil init scaler.sv -o scaler.toml"
  COMMAND presil init scaler.sv --force -o "${board}"
  COMMAND "${CMAKE_COMMAND}" -E echo "presil run --board scaler.toml -- ./scaler_driver"
  COMMAND presil run --board "${board}" -- $<TARGET_FILE:scaler_driver>
  DEPENDS product
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

add_custom_target(lint-scaler VERBATIM
                  COMMAND "${PRESIL_VERILATOR}" --lint-only -Wall "${CMAKE_CURRENT_SOURCE_DIR}/scaler.sv")
add_dependencies(lint-extra lint-scaler)
