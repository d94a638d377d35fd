presil_test(fpga_memory_test SOURCES written_bytes_test.cpp USES fpga_memory)
