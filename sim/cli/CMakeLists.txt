presil_library(cli_command SOURCES completion.cpp families.cpp options.cpp
               USES boards session CLI11::CLI11)

presil_program(presil bin
  SOURCES board_process.cpp boards_command.cpp children.cpp debug_options.cpp engine_options.cpp fpga_family.cpp launch.cpp main.cpp
          outputs.cpp run_command.cpp session.cpp supervisor.cpp thread_locations.cpp
  USES board_nodes cli_command cli_parts fpga_board fpga_faults program_kind session_variables
       trace_digests trace_recording trace_timeline trace_transactions util_native)
target_compile_definitions(presil PRIVATE PRESIL_VERSION="${PROJECT_VERSION}")
add_dependencies(presil presil-board presil_preload presil-player)

presil_ship_files(share/presil . in_gdb.py presil.bash presil.zsh)
set(scripts ${PRESIL_HOME}/share/presil/completion)
presil_install_link(share/bash-completion/completions/presil ${scripts}/presil.bash)
presil_install_link(share/zsh/vendor-completions/_presil ${scripts}/presil.zsh)
