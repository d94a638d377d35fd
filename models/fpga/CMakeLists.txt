presil_library(fpga_models
               SOURCES decode.cpp model_core.cpp operation.cpp platform.cpp register_map.cpp timing.cpp
               USES findings fpga_math PRIVATE systemc_context fmt::fmt)
