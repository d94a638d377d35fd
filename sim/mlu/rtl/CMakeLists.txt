presil_library(sim_mlu_rtl_choice SOURCES choice.cpp USES models_mlu_isa sim_rtl_plugin sim_session)
presil_library(sim_mlu_rtl
               SOURCES audit.cpp encoding.cpp engine.cpp harness.cpp junk.cpp lockstep.cpp
                       request_rules.cpp
               USES models_base_element models_mlu_core models_mlu_vector sim_rtl_adapter_common
                    sim_rtl_axi_stalls sim_mlu_rtl_choice)
