presil_library(cnrt_api OBJECT SOURCES device.cpp invoke.cpp memory.cpp numbers.cpp older_names.cpp queues.cpp runtime.cpp)
target_include_directories(cnrt_api PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/../include")
