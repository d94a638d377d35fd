# `presil run` needs only the names of the nodes.
presil_library(board_nodes SOURCES nodes.cpp USES board_link fpga_board)

presil_library(board_drivers SOURCES kd_driver.cpp paddle_driver.cpp register_driver.cpp
               USES board_device board_nodes)
