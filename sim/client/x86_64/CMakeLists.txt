find_library(ZYDIS_LIBRARY Zydis REQUIRED)
presil_library(x86 SOURCES copies.cpp decoder.cpp executor.cpp run_ahead.cpp run_with.S stack_switch.S
               USES Boost::headers util_native PRIVATE ${ZYDIS_LIBRARY})
set_target_properties(x86 PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(x86 PRIVATE -fno-exceptions -fno-rtti)
