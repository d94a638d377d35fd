presil_library(toml_file SOURCES toml_table.cpp USES os PRIVATE tomlplusplus::tomlplusplus)
