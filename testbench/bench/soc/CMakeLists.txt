presil_program(soc_bench_driver tests SOURCES driver.cpp)
presil_bench(soc SOURCES bare_scaler.cpp main.cpp USES scaler_bare NEEDS soc_bench_driver)
target_compile_options(bench_soc PRIVATE -O3)
