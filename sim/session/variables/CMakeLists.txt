# The client includes this too.
add_library(sim_session_variables INTERFACE)
presil_show_headers(sim_session_variables INTERFACE)
