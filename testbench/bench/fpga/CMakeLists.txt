presil_library(bare_loops SOURCES bare_loops.cpp)
target_compile_options(bare_loops PRIVATE -O3 -march=native -Wno-psabi -ffp-contract=fast)

# These do not depend on the board's defines.
presil_library(fpga_bench_parts OBJECT SOURCES calls.cpp costs.cpp worker.cpp
               USES bare_loops bench_support)
target_include_directories(fpga_bench_parts PRIVATE "${PROJECT_SOURCE_DIR}/host/fpga/include")
foreach(board v1 v2-int8 kd)
  presil_program(fpga_bench_${board} tests SOURCES runtime.cpp work.cpp
                 USES fpga_bench_parts paddle_mobile_${board})
  list(APPEND workers fpga_bench_${board})
endforeach()
presil_bench(fpga SOURCES main.cpp NEEDS ${workers})
presil_bench(fpga-traces SOURCES traces.cpp NEEDS endings)

presil_program(fpga_demo tests SOURCES demo.cpp USES test_support)
add_custom_target(demo-fpga COMMAND fpga_demo residual_add 1000
                  COMMAND fpga_demo residual_network 100 DEPENDS product USES_TERMINAL)
add_custom_target(demo-finding COMMAND fpga_demo finding DEPENDS product USES_TERMINAL
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
