# The boards of the family "soc": the user's own designs, under UIO, /dev/mem and u-dma-buf.
presil_library(sim_board_soc
  SOURCES cached_spin_watch.cpp dma_memory.cpp injector.cpp memory_watch.cpp register_bus.cpp soc.cpp soc_machine.cpp
          udmabuf_driver.cpp uio_driver.cpp waits.cpp
  USES sim_board_drivers sim_board_soc_platform)
