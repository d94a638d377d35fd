# What a user's SystemC model of a device includes.
presil_ship_files(include/presil . device.h)

add_library(models_device INTERFACE)
target_include_directories(models_device INTERFACE "${PROJECT_BINARY_DIR}/include")
target_link_libraries(models_device INTERFACE PkgConfig::SystemC)
