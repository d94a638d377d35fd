# Link this in place of hwy::hwy. It has Highway's headers, and builds its users for three
# instruction sets that dispatch.h chooses among: SSSE3, AVX2 and AVX-512. With SSSE3 as the floor,
# Highway leaves out its emulated vectors, which take a minute to compile.
presil_library(models_base_simd SOURCES dispatch.cpp)
target_include_directories(models_base_simd SYSTEM PUBLIC
                           $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(models_base_simd PUBLIC -mssse3)
target_compile_definitions(models_base_simd PUBLIC HWY_STATIC_DEFINE
                           "HWY_DISABLED_TARGETS=(HWY_SCALAR|HWY_EMU128|HWY_SSE4|HWY_AVX3_DL)")
