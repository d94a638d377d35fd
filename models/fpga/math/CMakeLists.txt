presil_library(fpga_math SOURCES arithmetic.cpp USES element PRIVATE simd)

# Clang's usual scheduler would put the curves' independent chains one after another.
target_compile_options(fpga_math PRIVATE -mllvm -misched=ilpmin)
