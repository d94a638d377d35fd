presil_library(models_mlu_vector
  SOURCES convert_simd.cpp integer_simd.cpp layout_simd.cpp map_simd.cpp mask_simd.cpp
          math_simd.cpp pool_simd.cpp
          reduce_simd.cpp vector_unit.cpp
  USES models_mlu_isa
  PRIVATE mvec models_base_simd)

target_compile_options(models_mlu_vector PRIVATE -fno-strict-aliasing -fno-unroll-loops -g0)

# Clang would move the population counts of masks into vector registers, which is slower.
set_source_files_properties(mask_simd.cpp PROPERTIES COMPILE_OPTIONS -fno-slp-vectorize)
