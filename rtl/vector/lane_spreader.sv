// Gives each element of a line a 32-bit lane, in one cycle. Integers keep their sign. A line of
// 32-bit elements fills the lower 32 lanes.
module lane_spreader
  import vector_pkg::*;
(
  input  logic              clk_i,
  input  logic              valid_i,
  input  type_e             type_i,
  input  line_t             line_i,
  output logic [63:0][31:0] lanes_o
);
  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      unique case (shift_of(type_i))
        2'd0:    for (int i = 0; i < 64; i++) lanes_o[i] <= 32'(signed'(line_i[8*i+:8]));
        2'd1:    for (int i = 0; i < 64; i++) lanes_o[i] <= 32'(signed'(line_i[16*i+:16]));
        default: lanes_o[31:0] <= line_i;
      endcase
    end
  end
endmodule
