# The checks of a Paddle design's control path, which `presil random` puts between its operations.
presil_library(sim_board_control
               SOURCES bench.cpp check_memory.cpp corner_checks.cpp error_checks.cpp exact_jobs.cpp
                       interrupt_checks.cpp overlap_checks.cpp plan.cpp register_checks.cpp
                       reset_checks.cpp
               USES sim_board_stimulus sim_board_trace sim_rtl_adapter)
