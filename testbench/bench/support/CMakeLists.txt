presil_library(bench_support SOURCES race.cpp USES test_support)
