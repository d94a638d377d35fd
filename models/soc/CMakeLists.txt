presil_library(soc_models SOURCES dram.cpp router.cpp USES PkgConfig::SystemC PRIVATE fmt::fmt)
