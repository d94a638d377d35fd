# model/CMakeLists.txt
cmake_minimum_required(VERSION 3.21)
project(scaler CXX)
find_package(presil REQUIRED)

presil_add_model(scaler ../scaler_model.cpp)
