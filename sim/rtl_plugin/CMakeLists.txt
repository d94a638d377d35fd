# `presil rtl build` compiles these with each design, so they are installed as source.
foreach(name glue.cpp hooks.h plugin.h vector_pins.h)
  configure_file(${name} "${PROJECT_BINARY_DIR}/share/presil/rtl-plugin/${name}" COPYONLY)
endforeach()

presil_library(rtl_plugin SOURCES design.cpp USES os)
