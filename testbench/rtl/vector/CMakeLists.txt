presil_library(vector_rig SOURCES rig.cpp USES sim_mlu_runtime_chips sim_mlu_random test_support)
presil_test(rtl_vector_test SOURCES unit_test.cpp USES vector_rig models_base_simd
            NEEDS rtl_mlu200 rtl_mlu300)

mlu_program(unit --bang-mlu-arch=mtp_372 --bang-mlu-arch=mtp_270)
presil_test(rtl_vector_programs_test SOURCES programs_test.cpp USES traces_waves
            NEEDS mlu_program_unit product)

presil_check(vector-long USES vector_rig NEEDS rtl_mlu200 rtl_mlu300)

set(rtl "${PROJECT_SOURCE_DIR}/rtl")
presil_design(rtl_mlu200_counted tests/counted/rtl-mlu200.so --coverage --no-waves --board mlu270 "${rtl}")
presil_design(rtl_mlu300_counted tests/counted/rtl-mlu300.so --coverage --no-waves --board mlu370 "${rtl}")
presil_check(vector-coverage PROGRAM check_coverage
             ARGS $<TARGET_FILE:rtl_vector_test> "${PROJECT_BINARY_DIR}/tests/counted" /rtl/vector/
             NEEDS rtl_vector_test rtl_mlu200_counted rtl_mlu300_counted)
add_custom_target(check-vector-synth USES_TERMINAL VERBATIM
                  COMMAND "${PROJECT_SOURCE_DIR}/testbench/rtl/check_synth.sh" vector "${rtl}"
                          "${PROJECT_BINARY_DIR}/synth")

# The benchmark's baseline holds the same RTL, linked straight in.
presil_baseline(vector_baseline Vvector cc vector.f --unroll-count 8)
mlu_program(speed --bang-mlu-arch=mtp_372 --bang-mlu-arch=mtp_220 --bang-mlu-arch=mtp_290)
presil_bench(vector SOURCES vector_bench.cpp USES vector_baseline vector_rig
             NEEDS mlu_program_speed)
target_compile_options(bench_vector PRIVATE -O3)
