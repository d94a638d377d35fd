# For ./dev check sanitize. The sanitizers' runtime is a shared library, since the simulators are
# loaded into programs that were built without it.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libclang_rt.asan-x86_64.so
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET runtime PARENT_PATH runtime_folder)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -O1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS
                    -fsanitize-address-use-after-return=never  # its frames would move off the stacks
                    "-DPRESIL_SANITIZER_RUNTIME=\"${runtime}\"")
add_link_options(${sanitizers} -shared-libasan)
set(CMAKE_BUILD_RPATH "${runtime_folder}")
set(CMAKE_INSTALL_RPATH "${runtime_folder}")

# `presil cc` must link the runtime first, or the heap would not be watched.
set(PRESIL_CLANG "${PROJECT_BINARY_DIR}/clang-with-runtime")
file(WRITE "${PRESIL_CLANG}" "#!/bin/sh
case \"$*\" in *--ld-path=*) set -- '${runtime}' -shared-libasan -rpath '${runtime_folder}' \"$@\" ;; esac
exec '${CMAKE_CXX_COMPILER}' \"$@\"\n")
file(CHMOD "${PRESIL_CLANG}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

# The assertions that these flags switch on need these, and the checks keep loops from being vectorized.
link_libraries(stdc++ hwy)
cmake_language(DEFER CALL target_compile_options models_mlu_vector PRIVATE -Wno-pass-failed)
