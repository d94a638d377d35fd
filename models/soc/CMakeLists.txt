add_library(models_soc_payload INTERFACE)
target_link_libraries(models_soc_payload INTERFACE PkgConfig::SystemC)
presil_show_headers(models_soc_payload INTERFACE)

presil_library(models_soc SOURCES dram.cpp router.cpp USES models_soc_payload PRIVATE fmt::fmt)
