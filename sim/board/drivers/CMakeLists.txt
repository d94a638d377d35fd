# `presil run` needs only the names of the nodes.
presil_library(sim_board_drivers_nodes SOURCES nodes.cpp USES sim_board_link models_fpga_board_file)

presil_library(sim_board_drivers SOURCES kd_driver.cpp paddle_driver.cpp paddle_machine.cpp register_driver.cpp
               USES sim_board_device sim_board_drivers_nodes)
