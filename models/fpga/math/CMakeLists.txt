presil_library(models_fpga_math SOURCES arithmetic.cpp USES models_base_element
               PRIVATE models_base_simd)

# Clang's usual scheduler would put the curves' independent chains one after another.
target_compile_options(models_fpga_math PRIVATE -mllvm -misched=ilpmin)
