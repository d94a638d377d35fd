cmake_minimum_required(VERSION 3.25)

if(NOT DEFINED CMAKE_CXX_COMPILER)
  set(CMAKE_C_COMPILER clang-19)
  set(CMAKE_CXX_COMPILER clang++-19)
endif()
project(presil VERSION 0.1.0 LANGUAGES C CXX ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -gline-tables-only")
set(CMAKE_C_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Results must not depend on whether the host has fused multiply-add.
add_compile_options(-ffp-contract=off)
add_link_options(-fuse-ld=lld -Wl,--as-needed)

set(PRESIL_CONFORMANCE_DIR "${PROJECT_SOURCE_DIR}/../shared" CACHE PATH
    "Folder with the reference/ and recordings/ of the conformance tests, which skip without it")

set(PRESIL_VERILATOR verilator CACHE STRING "The Verilator that builds presil's own designs")

option(BUILD_TESTING "Build the tests and benchmarks too" ON)
option(PRESIL_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
if(PRESIL_SANITIZE)
  include(cmake/Sanitize.cmake)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Shipping.cmake)
include(cmake/Components.cmake)
presil_add_components(util host models rtl traces sim)
add_subdirectory(cmake/package)
if(BUILD_TESTING)
  enable_testing()
  presil_add_components(testbench)
endif()
if(NOT PRESIL_SANITIZE)
  include(cmake/PrecompiledHeaders.cmake)
  presil_share_precompiled_headers()
endif()
