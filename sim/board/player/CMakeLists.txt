# What `presil replay` and `presil random` run in the place of a program.
presil_program(presil-player libexec SOURCES main.cpp player.cpp random.cpp replay.cpp
               USES board_crashes fpga_board fpga_stimulus fpga_trace rtl_adapter trace_recording)
