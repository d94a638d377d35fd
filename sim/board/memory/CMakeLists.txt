presil_library(fpga_memory
  SOURCES buffer.cpp buffer_table.cpp guarded_pages.cpp range_allocator.cpp row_bytes.cpp
          view_digests.cpp written_bytes.cpp
  USES fpga_models findings os Boost::headers
  PRIVATE trace_hash)
