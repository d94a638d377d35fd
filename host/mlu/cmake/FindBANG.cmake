# find_package(BANG), for CMake builds of BANG C.
#
# Sets BANG_FOUND, BANG_CNCC_EXECUTABLE, BANG_INCLUDE_DIRS and BANG_CNRT_LIBRARY, and defines
#   bang_add_executable(NAME SOURCE...)
#   bang_add_library(NAME [STATIC|SHARED|MODULE] SOURCE...)
#   bang_include_directories(FOLDER...)
# Each .mlu source is compiled with BANG_CNCC_FLAGS, BANG_CNCC_FLAGS_<CONFIG>, and its target's
# include folders and definitions.

get_filename_component(BANG_TOOLKIT_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
find_program(BANG_CNCC_EXECUTABLE cncc PATHS "${BANG_TOOLKIT_ROOT_DIR}/bin" NO_DEFAULT_PATH)
find_library(BANG_CNRT_LIBRARY cnrt PATHS "${BANG_TOOLKIT_ROOT_DIR}/lib64" NO_DEFAULT_PATH)
set(BANG_INCLUDE_DIRS "${BANG_TOOLKIT_ROOT_DIR}/include")
set(BANG_LIBRARIES "${BANG_CNRT_LIBRARY}")

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BANG DEFAULT_MSG BANG_CNCC_EXECUTABLE BANG_CNRT_LIBRARY)

macro(bang_include_directories)
  foreach(_bang_folder ${ARGN})
    get_filename_component(_bang_folder "${_bang_folder}" ABSOLUTE)
    list(APPEND BANG_CNCC_INCLUDE_ARGS "-I${_bang_folder}")
  endforeach()
endmacro()

include("${CMAKE_CURRENT_LIST_DIR}/BangTargets.cmake")

function(_bang_add_with_settings kind target)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  set(flags)
  foreach(words IN LISTS BANG_CNCC_FLAGS BANG_CNCC_FLAGS_${config})
    separate_arguments(words UNIX_COMMAND "${words}")
    list(APPEND flags ${words})
  endforeach()
  _bang_add(${kind} ${target} "${BANG_CNCC_EXECUTABLE}" "${BANG_INCLUDE_DIRS}"
            "${BANG_CNRT_LIBRARY}" SOURCES ${ARGN} FLAGS ${flags} ${BANG_CNCC_INCLUDE_ARGS}
            DEPENDS ${BANG_CNCC_DEPENDS})
endfunction()

function(bang_add_executable target)
  _bang_add_with_settings(executable ${target} ${ARGN})
endfunction()

function(bang_add_library target)
  _bang_add_with_settings(library ${target} ${ARGN})
endfunction()
