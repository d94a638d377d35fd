# presil::models, for a user's own sc_main.
presil_library(presil_models SHARED SOURCES board_accelerator.cpp
               USES PkgConfig::SystemC
               PRIVATE models_fpga_accelerator models_fpga_board_file models_soc)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(presil_models PRIVATE "LINKER:--version-script=${exports},-z,defs")
set_target_properties(presil_models PROPERTIES LINK_DEPENDS "${exports}"
                      LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,models_soc")

presil_ship_files(include/presil/fpga .. accelerator.h)
presil_ship_files(include/presil/soc ../../soc dram.h router.h)
