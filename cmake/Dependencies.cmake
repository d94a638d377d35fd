# The libraries that more than one component uses. cmake/packages.txt names their Debian packages.
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
if(BUILD_TESTING)
  find_package(GTest REQUIRED CONFIG)
  pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
endif()

# Debian builds SystemC as C++17, and its headers refuse to link with any other setting.
target_compile_definitions(PkgConfig::SystemC INTERFACE SC_CPLUSPLUS=201703L)

find_program(PRESIL_LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND "${PRESIL_LLVM_CONFIG}" --includedir OUTPUT_VARIABLE folder
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE "${folder}")
