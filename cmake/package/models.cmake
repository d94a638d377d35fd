# presil::device: presil's headers and the system's SystemC, which presil is built for.
add_library(presil::device INTERFACE IMPORTED)
set_target_properties(presil::device PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${presil_HOME}/include"
  INTERFACE_COMPILE_FEATURES cxx_std_17
  # Debian builds SystemC as C++17, and its headers refuse to link with any other setting.
  INTERFACE_COMPILE_DEFINITIONS SC_CPLUSPLUS=201703L
  INTERFACE_LINK_LIBRARIES systemc)

# presil_add_model(NAME SOURCE...): makes libNAME.so, for the key `model` of a board file.
function(presil_add_model name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE presil::device)
  target_compile_options(${name} PRIVATE -g)  # for the source line of a crash
endfunction()

# presil::models: presil's own modules, for a user's sc_main.
add_library(presil::models SHARED IMPORTED)
set_target_properties(presil::models PROPERTIES
  IMPORTED_LOCATION "${presil_HOME}/lib/libpresil_models.so"
  INTERFACE_LINK_LIBRARIES presil::device)
