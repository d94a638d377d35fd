// One read port. Even and odd lines are in separate banks, so up to a line from any byte address
// takes one cycle. line_o comes ReadLatency + 2 enabled cycles after valid_i, and then holds.
module nram_reader
  import vector_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       enable_i,

  input  logic       valid_i,
  input  word_t      address_i,
  input  logic [7:0] bytes_i,
  output line_t      line_o,

  output logic [1:0] banks_o,  // which to read: bit 0 for the even one
  output row_t       even_row_o,
  output row_t       odd_row_o,
  input  line_t      even_i,
  input  line_t      odd_i
);
  logic [ReadLatency:0]      valid_q;
  logic [ReadLatency:0][7:0] offsets_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      banks_o <= '0;
      valid_q <= '0;
    end else if (enable_i) begin
      automatic logic crosses = 8'(address_i[6:0]) + bytes_i > 8'(LineBytes);
      banks_o <= {2{valid_i}} & {address_i[7] | crosses, !address_i[7] | crosses};
      valid_q <= {valid_q[ReadLatency-1:0], valid_i};
    end
  end

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      even_row_o <= address_i[23:8] + row_t'(address_i[7]);
      odd_row_o  <= address_i[23:8];
      offsets_q  <= {offsets_q[ReadLatency-1:0], address_i[7:0]};
      if (valid_q[ReadLatency]) begin
        automatic logic [7:0] offset = offsets_q[ReadLatency];
        automatic logic [2*8*LineBytes-1:0] both = offset[7] ? {even_i, odd_i} : {odd_i, even_i};
        line_o <= both[{1'b0, offset[6:0], 3'b0}+:8*LineBytes];
      end
    end
  end
endmodule
