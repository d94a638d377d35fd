presil_library(util_toml SOURCES toml_table.cpp USES util_os PRIVATE tomlplusplus::tomlplusplus)
