# Makes a target from BANG C and other sources, for FindBANG.cmake and find_package(presil).
#   _bang_add(executable|library NAME CNCC INCLUDE_FOLDER CNRT SOURCES ... [FLAGS ...] [DEPENDS ...])
# Each .mlu source also gets its target's include folders and definitions.
function(_bang_add kind target cncc include cnrt)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" "" "SOURCES;FLAGS;DEPENDS")
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(macros "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(inputs)
  foreach(input IN LISTS arg_SOURCES)
    if(input MATCHES "\\.(mlu|hip)$")
      get_filename_component(source "${input}" ABSOLUTE)
      get_filename_component(name "${source}" NAME)
      string(MD5 place "${source}")
      string(SUBSTRING "${place}" 0 8 place)
      set(input "${CMAKE_CURRENT_BINARY_DIR}/${target}.${place}.${name}.o")
      add_custom_command(
        OUTPUT "${input}"
        COMMAND "${cncc}" -fPIC ${arg_FLAGS} "$<$<BOOL:${folders}>:-I$<JOIN:${folders},;-I>>"
                "$<$<BOOL:${macros}>:-D$<JOIN:${macros},;-D>>"
                -MD -MF "${input}.d" -c "${source}" -o "${input}"
        DEPENDS "${source}" "${cncc}" ${arg_DEPENDS}
        DEPFILE "${input}.d"
        COMMENT "Building BANG C object ${name}.o"
        COMMAND_EXPAND_LISTS VERBATIM)
    endif()
    list(APPEND inputs "${input}")
  endforeach()
  if(kind MATCHES "^executable$")
    add_executable(${target} ${inputs})
  else()
    add_library(${target} ${inputs})
  endif()

  # By property, so that the caller may use either signature of target_link_libraries.
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  foreach(prefix "" INTERFACE_)
    set_property(TARGET ${target} APPEND PROPERTY ${prefix}LINK_LIBRARIES "${cnrt}")
    set_property(TARGET ${target} APPEND PROPERTY ${prefix}INCLUDE_DIRECTORIES "${include}")
  endforeach()
endfunction()
