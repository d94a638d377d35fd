find_package(Eigen3 REQUIRED CONFIG)

# Eigen takes its instruction set from the compiler, so it is built once for each, under a name of
# its own.
set(flags_plain "")
set(flags_avx2 -mavx2 -mfma)
set(flags_avx512 -mavx512f -mavx512dq -mfma)
presil_library(models_mlu_matrix SOURCES convolve.cpp multiply.cpp
               USES models_mlu_vector PRIVATE models_base_matrix)
foreach(set plain avx2 avx512)
  presil_library(models_mlu_matrix_${set} SOURCES eigen_product.cpp PRIVATE Eigen3::Eigen)
  target_compile_options(models_mlu_matrix_${set}
                         PRIVATE ${flags_${set}} -DNDEBUG -DEigen=Eigen_${set}
                         -DPRESIL_PRODUCT=multiply_${set})
  target_link_libraries(models_mlu_matrix PRIVATE models_mlu_matrix_${set})
endforeach()
