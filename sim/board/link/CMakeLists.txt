# The client links this too, so it neither allocates nor throws.
presil_library(sim_board_link SOURCES waiting.cpp)
set_target_properties(sim_board_link PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(sim_board_link PRIVATE -fno-exceptions)
