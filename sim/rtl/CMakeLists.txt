presil_library(rtl_adapter
               SOURCES axi_memory.cpp axi_monitor.cpp chosen_plugin.cpp engine_choice.cpp
                       harness.cpp lockstep_core.cpp pin_digest.cpp rtl_core.cpp write_log.cpp
               USES fpga_models rtl_plugin session trace_hash wave_tap)
