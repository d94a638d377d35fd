presil_library(boards SOURCES catalog.cpp USES os toml_file)
presil_ship_files(share/presil/boards . *.toml)
