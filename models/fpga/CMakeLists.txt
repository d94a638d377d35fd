# Registers, commands and timing, with no SystemC in them.
presil_library(models_fpga_engines
               SOURCES compute.cpp decode.cpp field_reader.cpp model_core.cpp operation.cpp
                       register_map.cpp timing.cpp
                       layers/command.cpp layers/decode.cpp layers/disagreement.cpp
                       layers/fields.cpp layers/timing.cpp
               USES Boost::headers models_base_findings models_fpga_math models_base_strided
               PRIVATE fmt::fmt)

presil_library(models_fpga_accelerator SOURCES accelerator.cpp dma.cpp register_block.cpp
               scale.cpp sequencer.cpp
               USES models_fpga_engines PRIVATE fmt::fmt models_soc_payload)

# With presil's own platform, which brings a SystemC kernel and an sc_main.
presil_library(models_fpga SOURCES platform.cpp USES models_fpga_accelerator
               PRIVATE models_soc models_base_systemc)
