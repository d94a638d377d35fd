find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS context)

presil_library(models_mlu_core
  SOURCES arrange.cpp copy.cpp core.cpp crash.cpp entry.cpp execute.cpp machine.cpp memory.cpp
          quit.cpp reduce.cpp scheduler.cpp tensor.cpp wram.cpp
  USES models_base_findings models_mlu_timing Boost::context
  PRIVATE models_mlu_matrix models_mlu_vector util_os util_native)

# A finding's stack is read from the frame pointers, starting at an entry's.
set_source_files_properties(entry.cpp quit.cpp PROPERTIES COMPILE_OPTIONS -fno-omit-frame-pointer)
