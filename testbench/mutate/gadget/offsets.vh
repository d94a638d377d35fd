`define OFFSET_A 8'h00
`define IS_AT(offset) \
  paddr==offset
