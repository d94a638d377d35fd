presil_test(manual_test
  SOURCES install_test.cpp installation.cpp manual_test.cpp page.cpp shell_test.cpp
  NEEDS product)
target_compile_definitions(manual_test PRIVATE PRESIL_VERSION="${PROJECT_VERSION}")

add_custom_target(check-install USES_TERMINAL VERBATIM
                  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_install.sh")
