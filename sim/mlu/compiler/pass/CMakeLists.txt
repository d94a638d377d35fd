# A plugin for the clang that `presil cc` runs, which supplies LLVM itself.
presil_library(presil-bang MODULE
  SOURCES access_checks.cpp assembly.cpp debug_info.cpp device_code.cpp device_module.cpp
          marks.cpp plugin.cpp stubs.cpp variables.cpp work_counts.cpp
  PRIVATE llvm_headers models_mlu_isa)
target_compile_options(presil-bang PRIVATE -O1 -g0)
