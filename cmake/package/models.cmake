# presil::models. It is built for the system's SystemC, which a project that links it needs too.
add_library(presil::models SHARED IMPORTED)
set_target_properties(presil::models PROPERTIES
  IMPORTED_LOCATION "${presil_HOME}/lib/libpresil_models.so"
  INTERFACE_INCLUDE_DIRECTORIES "${presil_HOME}/include"
  INTERFACE_COMPILE_FEATURES cxx_std_17
  # Debian builds SystemC as C++17, and its headers refuse to link with any other setting.
  INTERFACE_COMPILE_DEFINITIONS SC_CPLUSPLUS=201703L
  INTERFACE_LINK_LIBRARIES systemc)
