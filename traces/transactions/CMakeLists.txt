presil_library(trace_transactions SOURCES board_signals.cpp change_list.cpp USES trace_events waves
               PRIVATE fpga_engines)
