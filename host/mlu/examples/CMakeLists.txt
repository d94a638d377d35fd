presil_ship_files(examples . *.cpp *.h *.mlu Makefile)

set(build_it cc vector_add.mlu main.cpp --bang-mlu-arch=mtp_372 -Wall -Werror)
set(program "${PROJECT_BINARY_DIR}/examples/vector_add")
add_custom_target(demo-mlu
  COMMAND "${CMAKE_COMMAND}" -E echo "== BANG C on a simulated MLU370, in host/mlu/examples:"
  COMMAND "${CMAKE_COMMAND}" -E echo "presil" ${build_it} "-o vector_add && ./vector_add"
  COMMAND presil ${build_it} -o "${program}"
  COMMAND "${program}"
  DEPENDS neuware
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
