set(kernels "${CMAKE_CURRENT_BINARY_DIR}/kernels.o")
add_custom_command(OUTPUT "${kernels}"
  COMMAND cncc -c "${CMAKE_CURRENT_SOURCE_DIR}/kernels.mlu" -fPIC -Wall -Werror -MD -o "${kernels}"
          --bang-mlu-arch=mtp_592 --bang-mlu-arch=mtp_270
  DEPENDS kernels.mlu cncc presil-bang neuware
  DEPFILE "${CMAKE_CURRENT_BINARY_DIR}/kernels.d" VERBATIM)

find_package(Eigen3 REQUIRED CONFIG)
presil_bench(mlu SOURCES bare_loops.cpp bare_products.cpp mlu_bench.cpp systemc_wait.cpp "${kernels}"
             USES cnrt dnnl Eigen3::Eigen mvec models_base_simd models_base_systemc)
add_custom_target(mlu_bench_kernels DEPENDS "${kernels}")
presil_bench(mlu-checks SOURCES checks_bench.cpp "${kernels}" USES cnrt)
foreach(bench bench_mlu bench_mlu-checks)
  target_include_directories(${bench} PRIVATE "${PROJECT_SOURCE_DIR}/host/mlu/include")
  add_dependencies(${bench} mlu_bench_kernels)
endforeach()
set_source_files_properties(bare_loops.cpp bare_products.cpp PROPERTIES COMPILE_OPTIONS
                            "-O3;-march=native;-mprefer-vector-width=512;-fno-strict-aliasing")
