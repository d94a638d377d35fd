# find_package(presil). The manual's docs/install.md describes what it defines.
if(CMAKE_VERSION VERSION_LESS 3.21)
  set(presil_FOUND FALSE)
  set(presil_NOT_FOUND_MESSAGE "presil needs CMake 3.21 or later")
  return()
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

get_filename_component(presil_HOME "${CMAKE_CURRENT_LIST_DIR}/.." REALPATH)
if(NOT TARGET presil::presil)
  add_executable(presil::presil IMPORTED)
  set_target_properties(presil::presil PROPERTIES IMPORTED_LOCATION "${presil_HOME}/bin/presil")
  add_library(presil::cnrt SHARED IMPORTED)
  set_target_properties(presil::cnrt PROPERTIES IMPORTED_LOCATION "${presil_HOME}/lib/libcnrt.so"
                        INTERFACE_INCLUDE_DIRECTORIES "${presil_HOME}/neuware/include")
  include("${presil_HOME}/cmake/runtimes.cmake")
  include("${presil_HOME}/cmake/models.cmake")
endif()

# presil_add_mlu_executable(NAME SOURCE... [ARCH mtp_372...] [FLAGS FLAG...]), and the same for a
# library, where STATIC, SHARED or MODULE may follow the name.
function(_presil_add_mlu kind name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "ARCH;FLAGS")
  # Set here, so that a toolkit which the project has found for itself stays as it is.
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../neuware/cmake/modules/BangTargets.cmake")
  get_filename_component(toolkit "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../neuware" ABSOLUTE)
  list(TRANSFORM arg_ARCH PREPEND --bang-mlu-arch=)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}")
  set(standard "$<TARGET_PROPERTY:${name},CXX_STANDARD>")
  _bang_add(${kind} ${name} "${toolkit}/bin/cncc" "${toolkit}/include" presil::cnrt
            SOURCES ${arg_UNPARSED_ARGUMENTS}
            FLAGS ${flags} "$<$<BOOL:${standard}>:-std=c++${standard}>"
                  "$<TARGET_PROPERTY:${name},COMPILE_OPTIONS>" -Wno-unknown-warning-option
                  ${arg_ARCH} ${arg_FLAGS})
endfunction()

function(presil_add_mlu_executable name)
  _presil_add_mlu(executable ${name} ${ARGN})
endfunction()

function(presil_add_mlu_library name)
  _presil_add_mlu(library ${name} ${ARGN})
endfunction()

# presil_add_test(NAME name [BOARD board] [ENGINE engine] [OPTIONS OPTION...]
#                 [WORKING_DIRECTORY folder] COMMAND program ARGUMENT...)
function(presil_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;BOARD;ENGINE;WORKING_DIRECTORY" "OPTIONS;COMMAND")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND)
    message(FATAL_ERROR "usage: presil_add_test(NAME name [BOARD board] [ENGINE engine] "
            "[OPTIONS option...] [WORKING_DIRECTORY folder] COMMAND program argument...)")
  endif()
  list(GET arg_COMMAND 0 program)
  if(TARGET "${program}")
    list(TRANSFORM arg_COMMAND REPLACE ".+" "$<TARGET_FILE:${program}>" AT 0)
  endif()
  if(DEFINED arg_BOARD)
    if(arg_BOARD MATCHES "\\.toml$")
      get_filename_component(arg_BOARD "${arg_BOARD}" ABSOLUTE)
    endif()
    list(APPEND arg_OPTIONS --board "${arg_BOARD}")
  endif()
  if(DEFINED arg_ENGINE)
    list(APPEND arg_OPTIONS --engine "${arg_ENGINE}")
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  add_test(NAME "${arg_NAME}" WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
           COMMAND presil::presil run ${arg_OPTIONS} -- ${arg_COMMAND})
endfunction()

cmake_policy(POP)
