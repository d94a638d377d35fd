presil_library(fpga_stimulus SOURCES job.cpp USES fpga_models PRIVATE fmt::fmt)
