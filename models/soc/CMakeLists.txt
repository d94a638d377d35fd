add_library(soc_payload INTERFACE)
target_link_libraries(soc_payload INTERFACE PkgConfig::SystemC)
presil_show_headers(soc_payload INTERFACE)

presil_library(soc_models SOURCES dram.cpp router.cpp USES soc_payload PRIVATE fmt::fmt)
