# What the FPGA's adapter shares with that of the MLU's vector unit.
presil_library(rtl_parts SOURCES comparison.cpp pin_digest.cpp simulation.cpp
               USES findings rtl_plugin session trace_hash wave_tap)

presil_library(rtl_adapter
               SOURCES axi_memory.cpp axi_monitor.cpp chosen_plugin.cpp engine_choice.cpp
                       harness.cpp lockstep_core.cpp rtl_core.cpp write_log.cpp
               USES fpga_models rtl_parts)
