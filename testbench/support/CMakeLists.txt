presil_library(test_support SOURCES run.cpp USES util_os PRIVATE Boost::json)
target_compile_definitions(test_support PRIVATE
  PRESIL_BUILD_DIR="${PROJECT_BINARY_DIR}"
  PRESIL_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PRESIL_CONFORMANCE_DIR="${PRESIL_CONFORMANCE_DIR}")
