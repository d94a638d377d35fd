presil_test(mutate_test SOURCES campaign_test.cpp coverage_test.cpp operators_test.cpp
            USES Boost::json regress_fixture sim_mutate_verilog NEEDS mlu_programs product)

# ./dev check mutants, and ./dev check vector-mutants: every mutant of presil's own RTL.
set(folder "${PROJECT_BINARY_DIR}/mutate")
foreach(suite mutants vector-mutants)
  configure_file(${suite}.toml "${folder}/${suite}.toml" COPYONLY)
  set(presil "${CMAKE_COMMAND}" -E env "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache"
             --modify "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/examples"
             --modify "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/tests/mlu" $<TARGET_FILE:presil>)
  add_custom_target(check-${suite} USES_TERMINAL VERBATIM WORKING_DIRECTORY "${folder}"
                    COMMAND ${presil} regress ${suite}.toml --update
                    COMMAND ${presil} mutate ${suite}.toml "${PROJECT_SOURCE_DIR}/rtl"
                            --report ${suite}.json)
  add_dependencies(check-${suite} mlu_programs product)
endforeach()
