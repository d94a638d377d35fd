// Packs the low bits of each lane into a line, in one cycle.
module lane_gatherer
  import vector_pkg::*;
(
  input  logic              clk_i,
  input  logic              valid_i,
  input  type_e             type_i,
  /* verilator lint_off UNUSEDSIGNAL */  // the upper lanes hold at most 16 bits
  input  logic [63:0][31:0] lanes_i,
  /* verilator lint_on UNUSEDSIGNAL */
  output line_t             line_o
);
  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      unique case (shift_of(type_i))
        2'd0: begin
          for (int i = 0; i < 16; i++) begin
            line_o[32*i+:32] <= {lanes_i[4*i+3][7:0], lanes_i[4*i+2][7:0], lanes_i[4*i+1][7:0],
                                 lanes_i[4*i][7:0]};
          end
        end
        2'd1: begin
          for (int i = 0; i < 32; i++) begin
            line_o[32*i+:32] <= {lanes_i[2*i+1][15:0], lanes_i[2*i][15:0]};
          end
        end
        default: line_o <= lanes_i[31:0];
      endcase
    end
  end
endmodule
