set(mixed "${PROJECT_BINARY_DIR}/tests/mlu_mixed")
add_custom_command(OUTPUT "${mixed}" DEPENDS mlu_mixed.mlu cncc presil-bang neuware VERBATIM
  COMMAND cncc "${CMAKE_CURRENT_SOURCE_DIR}/mlu_mixed.mlu" -std=c++17 -Wall -Wextra -Werror
          -o "${mixed}")
add_custom_target(mlu_mixed ALL DEPENDS "${mixed}")
set(soak presil run --record /dev/null -- "${mixed}")
add_test(NAME Soak.Mlu COMMAND ${soak} 100000)
add_custom_target(check-soak-mlu COMMAND ${soak} 1000000 DEPENDS mlu_mixed product USES_TERMINAL)

presil_test(io_failures_test SOURCES io_failures_test.cpp NEEDS product)

add_custom_target(check-sanitize USES_TERMINAL VERBATIM
                  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_sanitize.sh" "${PRESIL_CONFORMANCE_DIR}")
