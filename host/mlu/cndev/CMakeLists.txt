# A library of its own, so that only the programs that link it get its open().
presil_library(cndev SHARED SOURCES cndev.cpp driver_files.cpp PRIVATE cnrt)
target_include_directories(cndev PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/../include")
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(cndev PRIVATE "LINKER:--version-script=${exports},-z,defs")
set_target_properties(cndev PROPERTIES LINK_DEPENDS "${exports}" BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH "$ORIGIN")
