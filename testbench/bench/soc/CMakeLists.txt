presil_program(soc_bench_driver tests SOURCES driver.cpp USES sim_board_stimulus)
presil_program(soc_bench_twenty_fpgas tests SOURCES bare_twenty_fpgas.cpp
               USES bench_support sim_board_stimulus test_support twenty_fpgas_bare)
set_target_properties(soc_bench_twenty_fpgas PROPERTIES EXCLUDE_FROM_ALL ON)
presil_bench(soc SOURCES bare_scaler.cpp main.cpp USES rtl_bare scaler_bare sim_board_stimulus
             NEEDS soc_bench_driver soc_bench_twenty_fpgas)
target_compile_options(bench_soc PRIVATE -O3)
target_compile_options(soc_bench_twenty_fpgas PRIVATE -O3)
