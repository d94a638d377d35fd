presil_library(sim_mutate
  SOURCES batch.cpp campaign.cpp choice.cpp designs.cpp explanations.cpp judge.cpp outcome.cpp
          repeat.cpp test_order.cpp
  USES sim_mutate_verilog sim_regress
  PRIVATE Boost::json sim_board_soc_description util_json_text traces_events_hash)
presil_cli_part(sim_mutate_command SOURCES mutate_command.cpp USES sim_mutate sim_rtl_build_options)

# `presil mutate` compiles this with each design.
presil_ship_files(share/presil/rtl-plugin . mutant_switch.h)
