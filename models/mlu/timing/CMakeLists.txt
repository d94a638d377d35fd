presil_library(models_mlu_timing SOURCES core_timer.cpp costs.cpp dispatcher.cpp timing_model.cpp
               USES models_mlu_isa PRIVATE models_base_systemc)
