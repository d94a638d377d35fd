presil_library(rtl_vector_choice SOURCES choice.cpp USES mlu_isa rtl_plugin session)
presil_library(rtl_vector SOURCES encoding.cpp engine.cpp harness.cpp lockstep.cpp
               USES element mlu_core mlu_vector rtl_parts rtl_stalls rtl_vector_choice)
