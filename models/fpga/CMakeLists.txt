# Registers, commands and timing, with no SystemC in them.
presil_library(fpga_engines
               SOURCES decode.cpp elementwise.cpp model_core.cpp operation.cpp register_map.cpp timing.cpp
               USES Boost::headers findings fpga_math strided PRIVATE fmt::fmt)

presil_library(fpga_accelerator SOURCES accelerator.cpp dma.cpp register_block.cpp sequencer.cpp
               USES fpga_engines PRIVATE fmt::fmt soc_payload)

# With presil's own platform, which brings a SystemC kernel and an sc_main.
presil_library(fpga_models SOURCES platform.cpp USES fpga_accelerator
               PRIVATE soc_models systemc_context)
