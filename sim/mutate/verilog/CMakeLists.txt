# Finds the mutants of a Verilog text, and plants them. It runs nothing.
presil_library(sim_mutate_verilog
               SOURCES expression.cpp logic.cpp operators.cpp planting.cpp tokens.cpp
               USES sim_rtl_build PRIVATE traces_events_hash)
