presil_library(boards SOURCES catalog.cpp USES os toml_file)

file(GLOB boards CONFIGURE_DEPENDS *.toml)
foreach(board IN LISTS boards)
  cmake_path(GET board FILENAME name)
  configure_file("${board}" "${PROJECT_BINARY_DIR}/share/presil/boards/${name}" COPYONLY)
endforeach()
