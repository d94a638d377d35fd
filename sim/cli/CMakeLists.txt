presil_library(cli_command SOURCES families.cpp USES boards session CLI11::CLI11)

presil_program(presil bin
  SOURCES boards_command.cpp debug_options.cpp engine_options.cpp launch.cpp main.cpp
          outputs.cpp run_command.cpp session.cpp supervisor.cpp
  USES cli_command cli_parts fpga_faults program_kind trace_digests trace_recording trace_timeline
       trace_transactions)
configure_file(gdb.py "${PROJECT_BINARY_DIR}/share/presil/gdb.py" COPYONLY)
target_compile_definitions(presil PRIVATE PRESIL_VERSION="${PROJECT_VERSION}")
add_dependencies(presil presil_preload presil-player)
add_dependencies(product presil)
