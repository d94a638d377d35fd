# What the FPGA's adapter shares with that of the MLU's vector unit.
presil_library(sim_rtl_adapter_common SOURCES comparison.cpp pin_digest.cpp simulation.cpp
               USES models_base_findings sim_rtl_plugin sim_session traces_events_hash
                    sim_rtl_waves_tap)

presil_library(sim_rtl_adapter_any
               SOURCES adapter.cpp clock_domains.cpp clocks.cpp port_digest.cpp ports.cpp
               USES sim_rtl_adapter_common sim_rtl_bus)

# The Paddle boards' cores, on top of that.
presil_library(sim_rtl_adapter
               SOURCES chosen_plugin.cpp engine_choice.cpp fpga_design.cpp hangs.cpp
                       lockstep_core.cpp mixed_core.cpp operation_faults.cpp operation_memory.cpp
                       result_registers.cpp rtl_core.cpp write_log.cpp
               USES models_fpga sim_rtl_adapter_any)
