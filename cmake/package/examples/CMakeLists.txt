# CMakeLists.txt
cmake_minimum_required(VERSION 3.21)
project(examples CXX)
find_package(presil REQUIRED)
enable_testing()

add_executable(driver residual_add.cpp)
target_link_libraries(driver presil::paddle_mobile_v1)
presil_add_test(NAME driver BOARD v1 COMMAND driver)
presil_add_test(NAME driver_on_rtl BOARD v1 ENGINE lockstep COMMAND driver)

presil_add_mlu_executable(kernels vector_add.mlu main.cpp ARCH mtp_372 mtp_592)
presil_add_test(NAME kernels BOARD mlu590 COMMAND kernels)
