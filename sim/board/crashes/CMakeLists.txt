presil_library(board_crashes SOURCES design_crash.cpp USES session PRIVATE rtl_plugin util_native)
