# The client links this too, so it neither allocates nor throws.
presil_library(board_link SOURCES waiting.cpp)
set_target_properties(board_link PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(board_link PRIVATE -fno-exceptions)
