presil_library(fpga_memory
  SOURCES arena.cpp buffer.cpp buffer_map.cpp buffer_table.cpp page_guards.cpp range_allocator.cpp
          row_bytes.cpp view_digests.cpp written_bytes.cpp
  USES board_link fpga_models findings os Boost::headers
  PRIVATE trace_hash)
