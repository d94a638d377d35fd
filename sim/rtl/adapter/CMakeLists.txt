# What the FPGA's adapter shares with that of the MLU's vector unit.
presil_library(rtl_parts SOURCES comparison.cpp pin_digest.cpp simulation.cpp
               USES findings rtl_plugin session trace_hash wave_tap)

presil_library(rtl_adapter
               SOURCES chosen_plugin.cpp engine_choice.cpp harness.cpp lockstep_core.cpp
                       rtl_core.cpp
               USES fpga_models rtl_axi rtl_parts)
