presil_library(mlu_chips SOURCES chip_file.cpp USES boards mlu_isa)
presil_cli_part(mlu_family SOURCES family.cpp USES mlu_chips)

presil_library(cnrt SHARED
  SOURCES bfloat16.cpp console.cpp device.cpp journal.cpp registry.cpp schedule.cpp summary.cpp
  PRIVATE cnrt_api device_printf mlu_chips mlu_checks rtl_vector session trace_hash)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(cnrt PRIVATE "LINKER:--version-script=${exports},-z,nodelete,-z,defs"
                                 "LINKER:-Bsymbolic-functions")
set_target_properties(cnrt PROPERTIES LINK_DEPENDS "${exports}"
                      LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,mlu_checks,mlu_core")
set_source_files_properties(console.cpp PROPERTIES COMPILE_OPTIONS -fno-omit-frame-pointer)
