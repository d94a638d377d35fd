add_library(codec INTERFACE)
target_link_libraries(codec INTERFACE os Boost::headers)
presil_show_headers(codec INTERFACE)
