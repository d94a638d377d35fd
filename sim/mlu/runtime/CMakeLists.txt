presil_library(sim_mlu_runtime_chips SOURCES chip_file.cpp USES models_boards models_mlu_isa)
presil_cli_part(sim_mlu_runtime_family SOURCES family.cpp USES sim_mlu_runtime_chips)

presil_library(cnrt SHARED
  SOURCES bfloat16.cpp console.cpp device.cpp journal.cpp registry.cpp schedule.cpp summary.cpp
          queues/host_buffers.cpp queues/host_traps.cpp queues/pending_accesses.cpp
          queues/queue_checks.cpp queues/queue_races.cpp queues/shared_pages.cpp
          queues/whole_pages.cpp queues/allocator_calls.cpp
  PRIVATE host_mlu_cnnl host_mlu_cnrt host_printf sim_mlu_runtime_chips sim_mlu_checks sim_mlu_rtl
          sim_session traces_events_hash util_native)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(cnrt PRIVATE "LINKER:--version-script=${exports},-z,nodelete,-z,defs"
                                 "LINKER:-Bsymbolic-functions")
set_target_properties(cnrt PROPERTIES LINK_DEPENDS "${exports}"
                      LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,sim_mlu_checks,models_mlu_core")
set_source_files_properties(console.cpp PROPERTIES COMPILE_OPTIONS -fno-omit-frame-pointer)
