# For scripts that build presil's own design with faults, which the variable FAULT chooses among when
# it runs. They get PRESIL, and the FOLDER for the copy; the design becomes FOLDER.so.
file(REMOVE_RECURSE "${FOLDER}")
execute_process(COMMAND "${PRESIL}" rtl copy "${FOLDER}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)

function(plant old new)
  file(READ "${FOLDER}/${planted_file}" text)
  string(FIND "${text}" "${old}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "${planted_file} no longer has: ${old}")
  endif()
  string(REPLACE "${old}" "${new}" text "${text}")
  file(WRITE "${FOLDER}/${planted_file}" "${text}")
endfunction()

# The plants that follow go into that file, whose module gets the variable `fault`.
function(plant_in file)
  set(planted_file "${file}")
  set(planted_file "${file}" PARENT_SCOPE)
  plant("\n);\n" [[

);
  int fault;
  initial fault = $c32("(getenv(\"FAULT\") ? atoi(getenv(\"FAULT\")) : 0)");
]])
endfunction()

function(build_planted)
  execute_process(COMMAND "${PRESIL}" rtl build --quick ${ARGN} -o "${FOLDER}.so" "${FOLDER}"
                  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()
