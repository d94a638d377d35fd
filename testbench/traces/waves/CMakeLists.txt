presil_test(waves_test SOURCES diff_test.cpp files_test.cpp USES traces_waves NEEDS presil)
presil_bench(waves SOURCES waves_bench.cpp NEEDS endings)
presil_fuzzer(vcd SOURCES fuzz_vcd.cpp COVERS traces_waves SAMPLE samples/all_kinds.vcd)
