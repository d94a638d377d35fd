presil_library(fpga_checks SOURCES addresses.cpp cache_history.cpp checks.cpp over_read.cpp
                       unwritten.cpp
               USES fpga_memory PRIVATE session)
