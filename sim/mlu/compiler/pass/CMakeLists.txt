# A plugin for the clang that `presil cc` runs, which supplies LLVM itself.
presil_library(presil-bang MODULE
  SOURCES accesses.cpp assembly.cpp debug_info.cpp device_code.cpp device_module.cpp markers.cpp
          marks.cpp maybe_unwritten.cpp plugin.cpp real_work.cpp stubs.cpp variables.cpp
          work_counts.cpp
          checked/calls.cpp checked/copies.cpp checked/findings.cpp checked/function.cpp
          checked/masks.cpp checked/memory.cpp checked/shared_locals.cpp
          source/junk.cpp source/local_markers.cpp source/mark_source.cpp source/members.cpp
          source/needless_markers.cpp
  PRIVATE llvm_headers models_mlu_isa)
target_compile_options(presil-bang PRIVATE -O1 -g0)
