find_package(pugixml REQUIRED CONFIG)
presil_library(rtl_builder
               SOURCES builder.cpp coverage.cpp netlist.cpp ports.cpp rewrites.cpp sources.cpp
               USES fpga_models os rtl_plugin PRIVATE pugixml::pugixml)
target_compile_definitions(rtl_builder PRIVATE PRESIL_CXX="${CMAKE_CXX_COMPILER}")

presil_cli_part(rtl_command SOURCES rtl_command.cpp 
                USES fpga_board mlu_chips rtl_adapter rtl_builder rtl_vector_choice)
presil_program(presil-rtl libexec SOURCES main.cpp USES rtl_command)
