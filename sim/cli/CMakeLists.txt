presil_library(sim_cli SOURCES completion.cpp families.cpp options.cpp
               USES models_boards sim_session CLI11::CLI11)

presil_program(presil bin
  SOURCES board_process.cpp boards_command.cpp children.cpp debug_options.cpp engine_options.cpp
          fpga_family.cpp launch.cpp main.cpp
          outputs.cpp run_command.cpp session.cpp supervisor.cpp thread_locations.cpp
  USES sim_board_drivers_nodes sim_board_soc_description sim_cli cli_parts models_fpga_board_file sim_board_faults
       sim_client_program_kind sim_session_variables
       traces_digests traces_recording traces_timeline traces_transactions util_native)
target_compile_definitions(presil PRIVATE PRESIL_VERSION="${PROJECT_VERSION}")
add_dependencies(presil presil-board presil_preload presil-model-ports presil-player)

presil_ship_files(share/presil . in_gdb.py presil.bash presil.zsh)
set(scripts ${PRESIL_HOME}/share/presil/completion)
presil_install_link(share/bash-completion/completions/presil ${scripts}/presil.bash)
presil_install_link(share/zsh/vendor-completions/_presil ${scripts}/presil.zsh)
