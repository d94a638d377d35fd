foreach(board v1 v2-int8 kd)
  presil_program(soak_${board} tests SOURCES soak.cpp worker.cpp
                 USES util_os paddle_mobile_${board})
  add_dependencies(soak_${board} presil)
  set(${board} --board ${board} -- $<TARGET_FILE:soak_${board}>)
endforeach()

add_test(NAME Soak.Fpga COMMAND presil run ${v1} 50000)
add_test(NAME Soak.FpgaSeesALeak COMMAND presil run ${kd} 4000 leak)
set_tests_properties(Soak.FpgaSeesALeak PROPERTIES PASS_REGULAR_EXPRESSION "the program grew")
add_custom_target(check-soak-fpga USES_TERMINAL VERBATIM
                  COMMAND presil run ${v1} 1000000
                  COMMAND presil run ${v2-int8} 200000
                  COMMAND presil run ${kd} 200000
                  COMMAND presil run --engine lockstep --record /dev/null ${v1} 200000)
add_dependencies(check-soak-fpga product)
