# A plugin for the clang that `presil cc` runs, which supplies LLVM itself.
find_program(PRESIL_LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND "${PRESIL_LLVM_CONFIG}" --includedir OUTPUT_VARIABLE llvm_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

presil_library(presil-bang MODULE
  SOURCES access_checks.cpp assembly.cpp debug_info.cpp device_code.cpp device_module.cpp
          marks.cpp plugin.cpp variables.cpp work_counts.cpp
  PRIVATE mlu_isa)
target_include_directories(presil-bang SYSTEM PRIVATE "${llvm_headers}")
target_compile_options(presil-bang PRIVATE -O1 -g0)
