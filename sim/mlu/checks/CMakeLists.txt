presil_library(sim_mlu_checks
  SOURCES bounds.cpp checks.cpp deferred.cpp flow.cpp histories.cpp host_side.cpp
          image_flow.cpp order.cpp plain.cpp race_report.cpp races.cpp rules.cpp shadow.cpp
          sites.cpp tensor_flow.cpp unwritten.cpp messages.cpp
  USES models_mlu_core sim_session
  PRIVATE models_mlu_vector util_native)

# A finding's stack is read from the frame pointers, starting at an entry's.
set_source_files_properties(plain.cpp PROPERTIES COMPILE_OPTIONS
                            "-fno-omit-frame-pointer;-momit-leaf-frame-pointer")
