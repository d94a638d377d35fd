# How the tree becomes targets. A component is a folder with a CMakeLists.txt.
include(GoogleTest)

add_custom_target(product ALL) # all that users run: ./dev build
add_custom_target(benchmarks)  # ./dev bench
add_custom_target(lint-extra)  # lint steps beyond C++ and shell: ./dev lint

# Adds every component at or below the given folders.
function(presil_add_components)
  foreach(top IN LISTS ARGN)
    file(GLOB_RECURSE lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${top}/CMakeLists.txt")
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH component)
      add_subdirectory("${component}")
    endforeach()
  endforeach()
endfunction()

# Lets TARGET's users include this component's headers by their path from the root. No other component's are
# visible, so a dependency that is not declared fails.
function(presil_show_headers target scope)
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY "${PROJECT_SOURCE_DIR}"
             OUTPUT_VARIABLE component)
  string(MAKE_C_IDENTIFIER "${component}" id)
  set(view "${PROJECT_BINARY_DIR}/views/${id}")
  cmake_path(GET component PARENT_PATH parent)
  file(MAKE_DIRECTORY "${view}/${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${view}/${component}" SYMBOLIC)
  target_include_directories(${target} ${scope} "${view}")
endfunction()

function(presil_own_code target)
  presil_show_headers(${target} PUBLIC)
  set_property(GLOBAL APPEND PROPERTY PRESIL_OWN_TARGETS ${target})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Werror -Wno-missing-field-initializers)
endfunction()

# presil_library(NAME [STATIC|SHARED|MODULE|OBJECT] SOURCES ... [USES ...] [PRIVATE ...])
# A SHARED or MODULE library lands in lib/ and is part of the product.
function(presil_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  set(type STATIC ${arg_UNPARSED_ARGUMENTS})
  list(GET type -1 type)
  add_library(${name} ${type} ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  presil_own_code(${name})
  if(type MATCHES "SHARED|MODULE")
    presil_ship_target(${name} lib)
  endif()
endfunction()

# presil_program(NAME FOLDER SOURCES ... [USES ...]): a program in that folder of the build. Those
# in bin, libexec and examples are part of the product.
function(presil_program name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;USES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_USES})
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  presil_own_code(${name})
  if(folder MATCHES "^(bin|libexec|examples)$")
    presil_ship_target(${name} ${folder})
  endif()
endfunction()

# presil_cli_part(NAME SOURCES ... [USES ...]): code linked whole into the presil program, so that
# it can register a subcommand or a board family.
add_library(cli_parts INTERFACE)
function(presil_cli_part name)
  presil_library(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE sim_cli)
  target_link_libraries(cli_parts INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${name}>")
endfunction()

# presil_test(NAME SOURCES ... [USES ...] [NEEDS target...]): a googletest program in tests/.
# NEEDS names what it runs or loads without linking it.
function(presil_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;NEEDS")
  presil_program(${name} tests SOURCES ${arg_SOURCES}
                 USES ${arg_USES} test_support GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O1)
  if(arg_NEEDS)
    add_dependencies(${name} ${arg_NEEDS})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600)
endfunction()

# presil_fuzzer(NAME SOURCES ... COVERS library... [USES ...] [RUNS count] [SAMPLE file]): a
# libFuzzer program, with those libraries compiled again under the sanitizers. The tests try that
# many seeded inputs, and ./dev check fuzz-NAME goes on for minutes.
function(presil_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "RUNS;SAMPLE" "SOURCES;COVERS;USES")
  set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_library(fuzzed_${name} OBJECT)
  target_compile_options(fuzzed_${name} PUBLIC ${flags} -O1 -D_GLIBCXX_ASSERTIONS)
  set_target_properties(fuzzed_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  foreach(library IN LISTS arg_COVERS)
    get_target_property(sources ${library} SOURCES)
    get_target_property(component ${library} SOURCE_DIR)
    list(TRANSFORM sources PREPEND "${component}/")
    target_sources(fuzzed_${name} PRIVATE ${sources})
    target_include_directories(fuzzed_${name} PUBLIC
                               $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
    target_compile_definitions(fuzzed_${name} PUBLIC
                               $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
  endforeach()
  presil_program(fuzz_${name} tests SOURCES ${arg_SOURCES}
                 USES fuzzed_${name} ${arg_COVERS} ${arg_USES})
  target_link_options(fuzz_${name} PRIVATE ${flags})
  set(options -max_len=4096 -timeout=60)
  if(arg_SAMPLE)
    list(APPEND options "-seed_inputs=${CMAKE_CURRENT_SOURCE_DIR}/${arg_SAMPLE}")
  endif()
  if(arg_RUNS)
    add_test(NAME Fuzz.${name} COMMAND fuzz_${name} ${options} -seed=1 -runs=${arg_RUNS}
             -verbosity=0)
  else()
    set_target_properties(fuzz_${name} fuzzed_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/corpus-${name}")
  add_custom_target(check-fuzz-${name} USES_TERMINAL VERBATIM
                    COMMAND fuzz_${name} ${options} -max_total_time=180 corpus-${name})
endfunction()

# presil_bench(NAME SOURCES ... [USES ...] [NEEDS target...]): bench/NAME, run by ./dev bench.
function(presil_bench name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;NEEDS")
  presil_program(bench_${name} bench SOURCES ${arg_SOURCES} USES ${arg_USES} bench_support)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(benchmarks bench_${name} product ${arg_NEEDS})
endfunction()
