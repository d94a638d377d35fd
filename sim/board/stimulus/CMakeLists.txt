presil_library(fpga_stimulus SOURCES job.cpp USES fpga_engines PRIVATE fmt::fmt)
