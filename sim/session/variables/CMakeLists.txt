# The client includes this too.
add_library(session_variables INTERFACE)
presil_show_headers(session_variables INTERFACE)
