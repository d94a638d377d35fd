# What `presil random` does on an MLU board.
presil_library(sim_mlu_random
               SOURCES coverage.cpp play.cpp random_calls.cpp stream_driver.cpp values.cpp
               USES sim_mlu_rtl PRIVATE sim_mlu_runtime_chips traces_events_hash)
