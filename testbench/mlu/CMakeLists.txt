# mlu_program(NAME FLAG...): builds programs/NAME.mlu into build/tests/mlu/NAME. NAME may end in a
# level of optimisation, such as _O0, that the source's name lacks.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/tests/mlu")
add_custom_target(mlu_programs)
function(mlu_program name)
  set(program "${PROJECT_BINARY_DIR}/tests/mlu/${name}")
  string(REGEX REPLACE "_O[0-3]$" "" stem "${name}")
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/programs/${stem}.mlu")
  add_custom_command(OUTPUT "${program}"
    COMMAND cncc "${source}" -std=c++17 -Wall -Wextra -Werror ${ARGN} -MD -o "${program}"
    DEPENDS "${source}" cncc presil-bang neuware
    DEPFILE "${program}.d" VERBATIM)
  add_custom_target(mlu_program_${name} DEPENDS "${program}")
  add_dependencies(mlu_programs mlu_program_${name})
endfunction()

set(both --bang-mlu-arch=mtp_372 --bang-mlu-arch=mtp_270)
mlu_program(execution ${both} --bang-mlu-arch=mtp_220 --bang-mlu-arch=mtp_290
            --bang-mlu-arch=mtp_592)
foreach(level O0 O2 O3)
  mlu_program(as_written_${level} -${level} -Wno-uninitialized)
endforeach()
mlu_program(faults)
mlu_program(helpers ${both} -O2)
mlu_program(libraries -lcnnl -lcndev -lcndrv -lcnbin)
mlu_program(modern --bang-mlu-arch=mtp_592)
mlu_program(printing)
mlu_program(queues -pthread)
mlu_program(random_queues)
mlu_program(races --bang-mlu-arch=mtp_372 --bang-mlu-arch=mtp_592)
mlu_program(rules ${both})
mlu_program(shorthands)
mlu_program(timing)

presil_test(mlu_builtins_test
  SOURCES arrange_test.cpp conversion_test.cpp elementwise_test.cpp integer_test.cpp oracle.cpp
          rig.cpp structured_test.cpp
  USES sim_mlu_runtime_chips models_mlu_core models_base_simd PkgConfig::MPFR)
presil_test(mlu_test
  SOURCES as_written_test.cpp cnrt_test.cpp compiler_test.cpp findings_test.cpp gdb_test.cpp kernels_test.cpp
          library_test.cpp older_builds_test.cpp printf_test.cpp queues_test.cpp timing_test.cpp
  USES sim_mlu_compiler models_mlu_isa cnrt host_printf
  NEEDS mlu_programs presil describe_builtins)
target_include_directories(mlu_test PRIVATE "${PROJECT_SOURCE_DIR}/host/mlu/include")
presil_test(mlu_libraries_test SOURCES libraries_test.cpp
            NEEDS mlu_program_libraries mlu_program_modern presil)
presil_test(mlu_checks_test SOURCES random_races_test.cpp unwritten_test.cpp
            USES sim_mlu_checks sim_mlu_runtime_chips)
set_source_files_properties(random_races_test.cpp PROPERTIES COMPILE_OPTIONS
                            -fno-omit-frame-pointer)
presil_test(mlu_generated_test
  SOURCES generated/interpreter.cpp generated/kernels.cpp generated/levels_test.cpp
  NEEDS presil neuware)
