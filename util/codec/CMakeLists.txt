add_library(util_codec INTERFACE)
target_link_libraries(util_codec INTERFACE util_os Boost::headers)
presil_show_headers(util_codec INTERFACE)
