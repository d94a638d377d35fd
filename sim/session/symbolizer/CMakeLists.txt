# LLVM is linked statically: loading its shared library would take ten times as long as a look-up.
execute_process(COMMAND "${PRESIL_LLVM_CONFIG}" --link-static --libfiles symbolize
                OUTPUT_VARIABLE parts COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(parts UNIX_COMMAND "${parts}")
presil_program(presil-symbolizer libexec SOURCES main.cpp USES llvm_headers ${parts} z zstd)
target_link_options(presil-symbolizer PRIVATE -static-libstdc++
                    LINKER:--gc-sections,--strip-all)
