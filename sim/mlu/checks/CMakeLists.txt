presil_library(sim_mlu_checks
  SOURCES bounds.cpp checks.cpp deferred.cpp flow.cpp histories.cpp host_side.cpp
          image_flow.cpp order.cpp plain.cpp race_report.cpp races.cpp rules.cpp shadow.cpp
          sites.cpp tensor_flow.cpp unwritten.cpp messages.cpp
          error_count.cpp exit_status.cpp pinned_memory.cpp race_uses.cpp system_call_traps.cpp
          locals.cpp plain_checks.cpp scalar_code.cpp unwritten_bits.cpp unwritten_report.cpp
          domains.cpp parts.cpp
  USES models_mlu_core models_mlu_vector sim_session
  PRIVATE util_native)
target_include_directories(sim_mlu_checks PRIVATE "${PROJECT_SOURCE_DIR}/host/mlu/include")

# A finding's stack is read from the frame pointers, starting at an entry's.
set_source_files_properties(plain.cpp scalar_code.cpp PROPERTIES COMPILE_OPTIONS
                            "-fno-omit-frame-pointer;-momit-leaf-frame-pointer")
