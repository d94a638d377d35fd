presil_library(host_mlu_cnrt OBJECT SOURCES device.cpp driver_api.cpp invoke.cpp memory.cpp
               numbers.cpp older_names.cpp queues.cpp runtime.cpp)
target_include_directories(host_mlu_cnrt PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/../include")
