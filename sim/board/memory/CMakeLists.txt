presil_library(sim_board_memory
  SOURCES arena.cpp buffer.cpp buffer_map.cpp buffer_table.cpp page_guards.cpp range_allocator.cpp
          row_bytes.cpp view_digests.cpp written_bytes.cpp
  USES sim_board_link models_fpga models_base_findings util_os Boost::headers
  PRIVATE traces_events_hash)
