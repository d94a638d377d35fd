presil_library(sim_board_checks SOURCES addresses.cpp cache_history.cpp checks.cpp
                       inherited_activation.cpp last_writes.cpp layer_warnings.cpp
                       register_races.cpp unwritten.cpp
               USES sim_board_memory)
