# `presil rtl build` compiles these with each design, so they are installed as source.
presil_ship_files(share/presil/rtl-plugin . glue.cpp hooks.h plugin.h vector_pins.h)

presil_library(sim_rtl_plugin SOURCES design.cpp USES util_os)
