presil_library(host_printf SOURCES format.cpp reader.cpp writer.cpp)
