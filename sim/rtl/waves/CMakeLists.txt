presil_library(wave_tap SOURCES tap.cpp USES rtl_plugin session)
presil_library(wave_collector SOURCES collector.cpp layout.cpp USES wave_tap waves)
target_link_libraries(cli_parts INTERFACE wave_collector)
