# Safe in a signal handler: nothing here allocates or throws, so the preloaded client can use it.
presil_library(util_native SOURCES loaded_module.cpp mapped_file.cpp signal_chain.cpp)
set_target_properties(util_native PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(util_native PRIVATE -fno-exceptions)
