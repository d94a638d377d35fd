// The write port. It turns a line to its place in the two banks, which share the data and have
// their own rows and strobes. A write is offered in the cycle after its beat, until it is enabled.
module nram_writer
  import vector_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       enable_i,

  input  logic       valid_i,
  input  logic       last_i,
  input  word_t      address_i,
  input  logic [7:0] bytes_i,
  input  line_t      line_i,

  output logic       valid_o,
  output logic       last_o,
  output row_t       even_row_o,
  output row_t       odd_row_o,
  output strobe_t    even_strobe_o,
  output strobe_t    odd_strobe_o,
  output line_t      data_o
);
  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_o <= 1'b0;
    else if (enable_i) valid_o <= valid_i;
  end

  always_ff @(posedge clk_i) begin
    if (enable_i & valid_i) begin
      automatic logic [2*8*LineBytes-1:0] twice = {2{line_i}};
      automatic logic [7:0] from = 8'(LineBytes) - 8'(address_i[6:0]);
      automatic strobe_t used = ~({LineBytes{1'b1}} << bytes_i);
      automatic strobe_t first = used << address_i[6:0];
      automatic strobe_t second = used >> from;
      data_o        <= twice[{from, 3'b0}+:8*LineBytes];
      even_strobe_o <= address_i[7] ? second : first;
      odd_strobe_o  <= address_i[7] ? first : second;
      even_row_o    <= address_i[23:8] + row_t'(address_i[7]);
      odd_row_o     <= address_i[23:8];
      last_o        <= last_i;
    end
  end
endmodule
