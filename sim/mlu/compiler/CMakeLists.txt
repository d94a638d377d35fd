find_program(PRESIL_CLANG clang++-19 REQUIRED)
find_program(PRESIL_LLD ld.lld-19 REQUIRED)

presil_library(sim_mlu_compiler SOURCES driver.cpp jobs.cpp launch_syntax.cpp options.cpp
               unused_builtins.cpp user_macros.cpp
               USES sim_mlu_runtime_chips)
target_compile_definitions(sim_mlu_compiler PRIVATE PRESIL_CLANG="${PRESIL_CLANG}"
                           PRESIL_LLD="${PRESIL_LLD}" PRESIL_VERSION="${PROJECT_VERSION}")
presil_cli_part(sim_mlu_compiler_command SOURCES command.cpp USES sim_mlu_compiler)
presil_program(cncc bin SOURCES cncc.cpp USES sim_mlu_compiler)
presil_program(describe_builtins tools SOURCES describe_builtins.cpp USES models_mlu_isa util_os)

# The home's neuware folder is what NEUWARE_HOME names.
set(neuware "${PROJECT_BINARY_DIR}/neuware")
presil_ship_link(neuware/bin/cncc bin/cncc)
presil_ship_link(neuware/bin/cnas bin/cncc)
presil_ship_link(neuware/lib64/libcnrt.so lib/libcnrt.so)
foreach(library cndrv cnnl cnbin)
  presil_ship_link(neuware/lib64/lib${library}.so lib/libcnrt.so)
endforeach()
presil_ship_link(neuware/lib64/libcndev.so lib/libcndev.so)
presil_ship_files(neuware/cmake/modules "${PROJECT_SOURCE_DIR}/host/mlu/cmake" *.cmake)
presil_ship_files(neuware/include "${PROJECT_SOURCE_DIR}/host/mlu/include" *.h)
presil_ship_files(neuware/include "${PROJECT_SOURCE_DIR}/host/printf/include" *.h)
presil_ship_made(neuware/include/bang_builtins.h)
add_custom_command(OUTPUT "${neuware}/include/bang_builtins.h"
                   COMMAND describe_builtins header "${neuware}/include/bang_builtins.h"
                   DEPENDS describe_builtins VERBATIM)
add_custom_target(neuware DEPENDS "${neuware}/include/bang_builtins.h" cncc cndev cnrt presil-bang)
add_dependencies(product neuware)

add_custom_target(docs-builtins
                  COMMAND describe_builtins manual "${PROJECT_SOURCE_DIR}/docs/builtins.md" VERBATIM)
