find_package(pugixml REQUIRED CONFIG)
presil_library(sim_rtl_build
               SOURCES builder.cpp cache.cpp coverage.cpp coverage_counts.cpp flattened.cpp
                       interface_ports.cpp needed_files.cpp netlist.cpp own_ports.cpp ports.cpp
                       refusals.cpp repairs.cpp rewrites.cpp source_edits.cpp
                       sources.cpp time_zero.cpp wrapper.cpp
               USES models_fpga util_os sim_rtl_plugin sim_rtl_ports PRIVATE pugixml::pugixml)
target_compile_definitions(sim_rtl_build PRIVATE PRESIL_CXX="${CMAKE_CXX_COMPILER}")
presil_ship_files(share/presil/primitives primitives *.sv)

presil_library(sim_rtl_build_options SOURCES rtl_options.cpp
               USES models_fpga_board_file sim_cli sim_mlu_runtime_chips sim_rtl_build)
presil_cli_part(sim_rtl_build_command SOURCES rtl_command.cpp
                USES sim_rtl_adapter sim_rtl_build_options sim_mlu_rtl_choice)
presil_program(presil-rtl libexec SOURCES main.cpp USES sim_rtl_build_command)
