presil_library(bare_layers SOURCES bare_windows.cpp onednn.cpp shapes.cpp PRIVATE dnnl fmt::fmt)
set_source_files_properties(bare_windows.cpp PROPERTIES
                            COMPILE_OPTIONS "-O3;-march=native;-Wno-psabi;-ffp-contract=fast")

foreach(board v1 v2-int8)
  presil_program(layers_bench_${board} tests SOURCES worker.cpp
                 USES bare_layers bench_support paddle_mobile_${board})
  list(APPEND workers layers_bench_${board})
endforeach()
presil_bench(layers SOURCES main.cpp NEEDS ${workers})
