find_library(ZYDIS_LIBRARY Zydis REQUIRED)
presil_library(sim_client_x86_64 SOURCES copies.cpp decoder.cpp executor.cpp run_ahead.cpp
               run_with.S stack_switch.S
               USES Boost::headers util_native PRIVATE ${ZYDIS_LIBRARY})
set_target_properties(sim_client_x86_64 PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(sim_client_x86_64 PRIVATE -fno-exceptions -fno-rtti)
