presil_library(models_boards SOURCES catalog.cpp USES util_os util_toml)
presil_ship_files(share/presil/boards . *.toml)
