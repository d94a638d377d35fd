# systemc/CMakeLists.txt
cmake_minimum_required(VERSION 3.21)
project(platform CXX)
find_package(presil REQUIRED)

add_executable(platform platform.cpp)
target_link_libraries(platform presil::models)
