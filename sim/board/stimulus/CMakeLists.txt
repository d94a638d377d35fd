presil_library(fpga_stimulus SOURCES job.cpp USES fpga_accelerator PRIVATE fmt::fmt)
