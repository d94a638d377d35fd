add_library(fpga_rig INTERFACE)
target_link_libraries(fpga_rig INTERFACE models_fpga sim_board_stimulus)
presil_show_headers(fpga_rig INTERFACE)
presil_test(fpga_models_test SOURCES arithmetic_test.cpp board_test.cpp oracle.cpp platform_test.cpp
            USES models_fpga_board_file fpga_rig models_base_simd PkgConfig::MPFR)
presil_test(fpga_layers_test
            SOURCES layer_arithmetic_test.cpp layer_commands_test.cpp layer_oracle.cpp oracle.cpp
            USES fpga_rig models_base_matrix models_base_simd PkgConfig::MPFR)
presil_test(accelerator_test SOURCES accelerator_test.cpp oracle.cpp
            USES presil_models sim_board_stimulus models_soc_payload tlm_bench PkgConfig::MPFR)

presil_program(generate_map tests SOURCES generate_map.cpp USES models_fpga test_support)
add_custom_target(update-map COMMAND generate_map)
add_test(NAME RegisterMap.PackageAndManualAreCurrent COMMAND generate_map --check)
