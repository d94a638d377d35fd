presil_ship_files(share/presil/rtl . *.sv *.f *.toml)

# presil_design(TARGET OUTPUT ARGUMENT... [DEPENDS FILE...]): `presil rtl build`, on demand. OUTPUT
# is relative to the build folder.
function(presil_design target output)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" DEPENDS)
  file(GLOB_RECURSE rtl "${PROJECT_SOURCE_DIR}/rtl/*.sv")
  file(GLOB tools "${PROJECT_SOURCE_DIR}/sim/rtl/build/*.cpp"
       "${PROJECT_SOURCE_DIR}/sim/rtl/plugin/*")
  set(library "${PROJECT_BINARY_DIR}/${output}")
  cmake_path(GET library PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${library}" DEPENDS ${rtl} ${tools} ${arg_DEPENDS} VERBATIM COMMENT "Verilating ${output}"
    COMMAND "${CMAKE_COMMAND}" -E env "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache"
            $<TARGET_FILE:presil-rtl> build --verilator "${PRESIL_VERILATOR}" -o "${library}"
            ${arg_UNPARSED_ARGUMENTS})
  add_custom_target(${target} DEPENDS "${library}")
  add_dependencies(${target} presil-rtl)
endfunction()

presil_design(rtl_fp16 lib/rtl-fp16.so --board v2 "${CMAKE_CURRENT_SOURCE_DIR}")
presil_design(rtl_int8 lib/rtl-int8.so --board v2-int8 "${CMAKE_CURRENT_SOURCE_DIR}")
presil_design(rtl_mlu200 lib/rtl-mlu200.so --board mlu270 "${CMAKE_CURRENT_SOURCE_DIR}")
presil_design(rtl_mlu300 lib/rtl-mlu300.so --board mlu370 "${CMAKE_CURRENT_SOURCE_DIR}")
presil_ship_made(lib/rtl-fp16.so lib/rtl-int8.so lib/rtl-mlu200.so lib/rtl-mlu300.so)
add_custom_target(rtl_designs)
add_dependencies(rtl_designs rtl_fp16 rtl_int8 rtl_mlu200 rtl_mlu300)
add_dependencies(product rtl_designs)

# The paths are relative, since Verilator cuts a file's name at a space.
set(lint "${PRESIL_VERILATOR}" --lint-only -Wall --assert -F fpga.f)
set(lint_vector "${PRESIL_VERILATOR}" --lint-only -Wall --assert --unroll-count 8 -F vector.f)
add_custom_target(lint-rtl VERBATIM WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                  COMMAND ${lint_vector}
                  COMMAND ${lint_vector} -GMlu200=1 -GQueueDepth=16
                  COMMAND ${lint}
                  COMMAND ${lint} -GInt8=1
                  COMMAND ${lint} -GDataWidth=64 -GBurstBeats=256 -GBurstsInFlight=4
                  COMMAND ${lint} -GDataWidth=512 -GBurstBeats=2 -GBurstsInFlight=32 -GInt8=1)
add_dependencies(lint-extra lint-rtl)
