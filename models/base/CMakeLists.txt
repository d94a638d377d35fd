presil_library(findings SOURCES finding.cpp)
presil_library(element SOURCES element.cpp PRIVATE fmt::fmt)
presil_library(systemc_context SOURCES context.cpp sc_main.cpp USES PkgConfig::SystemC)
