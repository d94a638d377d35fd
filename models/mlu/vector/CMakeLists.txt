presil_library(mlu_vector
  SOURCES convert_simd.cpp integer_simd.cpp layout_simd.cpp map_simd.cpp pool_simd.cpp
          reduce_simd.cpp vector_unit.cpp
  USES mlu_isa
  PRIVATE hwy::hwy)

# Three instruction sets, chosen at run time: SSSE3, AVX2 and AVX-512.
target_compile_options(mlu_vector PRIVATE -mssse3 -fno-strict-aliasing -fno-unroll-loops -g0)
target_compile_definitions(mlu_vector PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SCALAR|HWY_EMU128|HWY_SSE4|HWY_AVX3_DL)")

# Clang would move the population counts of masks into vector registers, which is slower.
set_source_files_properties(layout_simd.cpp PROPERTIES COMPILE_OPTIONS -fno-slp-vectorize)
