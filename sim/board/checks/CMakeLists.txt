presil_library(fpga_checks SOURCES addresses.cpp cache_history.cpp checks.cpp register_races.cpp
                       unwritten.cpp
               USES fpga_memory)
