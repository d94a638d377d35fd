# What an installation holds. presil's home is one folder, laid out as the build folder is, and its
# programs find each other from their own place. So either can be moved.
set(PRESIL_HOME lib/presil)

# presil_ship_target(TARGET FOLDER): makes it part of the product, in that folder of the home.
function(presil_ship_target target folder)
  set(place "${PROJECT_BINARY_DIR}/${folder}")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${place}"
                        LIBRARY_OUTPUT_DIRECTORY "${place}" ARCHIVE_OUTPUT_DIRECTORY "${place}")
  add_dependencies(product ${target})
  install(TARGETS ${target} DESTINATION "${PRESIL_HOME}/${folder}")
endfunction()

# For code that shows in users' stacks. Its sources are named as they are among the examples, or else
# below the home's share folder, and not by a path that only the building machine has.
function(presil_name_sources_relative)
  add_compile_options(-ffile-compilation-dir=.)
  # With its base_dir setting, ccache gives the compiler paths from the build folder.
  cmake_path(RELATIVE_PATH PROJECT_SOURCE_DIR BASE_DIRECTORY "${PROJECT_BINARY_DIR}"
             OUTPUT_VARIABLE from_build)
  foreach(root "${PROJECT_SOURCE_DIR}" "${from_build}")
    add_compile_options("-ffile-prefix-map=${root}/=presil/")
    foreach(folder host/fpga/examples host/sines host/soc/examples)
      add_compile_options("-ffile-prefix-map=${root}/${folder}/=")
    endforeach()
  endforeach()
endfunction()

# presil_ship_made(FILE...): files that the build makes, by their paths in the home.
function(presil_ship_made)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES "${PROJECT_BINARY_DIR}/${file}" DESTINATION "${PRESIL_HOME}/${folder}")
  endforeach()
endfunction()

# presil_ship_files(FOLDER FROM PATTERN...): copies the files at or below FROM that match.
function(presil_ship_files folder from)
  cmake_path(ABSOLUTE_PATH from NORMALIZE)
  list(TRANSFORM ARGN PREPEND "${from}/")
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${from}" ${ARGN})
  foreach(name IN LISTS names)
    configure_file("${from}/${name}" "${PROJECT_BINARY_DIR}/${folder}/${name}" COPYONLY)
    presil_ship_made("${folder}/${name}")
  endforeach()
endfunction()

function(presil_make_link root link to)
  cmake_path(GET link PARENT_PATH folder)
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY "${folder}")
  file(MAKE_DIRECTORY "${root}/${folder}")
  file(CREATE_LINK "${to}" "${root}/${link}" SYMBOLIC)
endfunction()

# presil_ship_link(LINK TO): a relative link. Both paths start from the home.
function(presil_ship_link link to)
  presil_make_link("${PROJECT_BINARY_DIR}" "${link}" "${to}")
  presil_ship_made("${link}")
endfunction()

# presil_install_link(LINK TO): the same from the prefix, in an installation only.
function(presil_install_link link to)
  presil_make_link("${PROJECT_BINARY_DIR}/links" "${link}" "${to}")
  cmake_path(GET link PARENT_PATH folder)
  install(FILES "${PROJECT_BINARY_DIR}/links/${link}" DESTINATION "${folder}")
endfunction()
