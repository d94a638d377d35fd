# What `presil replay` and `presil random` run in the place of a program.
presil_program(presil-player libexec SOURCES main.cpp player.cpp random.cpp replay.cpp
               USES sim_board_control sim_board_crashes
                    models_fpga_board_file sim_board_soc_description sim_board_soc_replay
                    sim_board_stimulus sim_board_trace sim_mlu_random
                    sim_rtl_adapter traces_recording)
