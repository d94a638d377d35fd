presil_library(models_fpga_math SOURCES arithmetic.cpp convolution.cpp windows.cpp
               USES models_base_element models_base_strided
               PRIVATE models_base_matrix models_base_simd)

# Clang's usual scheduler would put the curves' independent chains one after another.
set_source_files_properties(arithmetic.cpp PROPERTIES COMPILE_OPTIONS "-mllvm;-misched=ilpmin")
