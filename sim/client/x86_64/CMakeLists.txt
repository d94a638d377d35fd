find_library(ZYDIS_LIBRARY Zydis REQUIRED)
presil_library(x86 SOURCES copies.cpp decoder.cpp executor.cpp run_ahead.cpp run_with.S
               USES Boost::headers PRIVATE ${ZYDIS_LIBRARY} os)
