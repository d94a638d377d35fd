// Holds the running instruction, as the walker and the lanes need it. start_o comes in the second
// enabled cycle after take_i, and all of walk_o is ready one cycle later.
module vector_decoder
  import vector_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         enable_i,

  input  logic         take_i,
  input  instruction_t instruction_i,

  output logic         start_o,
  output walk_t        walk_o,
  output recipe_t      recipe_o,
  output logic         reads_a_o,
  output logic         reads_b_o,
  output logic [31:0]  scalar_o  // repeated to fill the word
);
  logic taken_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      taken_q <= 1'b0;
      start_o <= 1'b0;
    end else if (enable_i) begin
      taken_q <= take_i;
      start_o <= taken_q;
    end
  end

  always_ff @(posedge clk_i) begin
    if (take_i) begin
      automatic instruction_t i = instruction_i;
      automatic logic [1:0] from = shift_of(i.from);
      automatic logic [1:0] to = shift_of(i.to);
      automatic logic [1:0] widest = from > to ? from : to;
      automatic logic bitwise = i.op <= OpBitNot;
      automatic logic pools = i.op >= OpSumPool;
      assert (i.op <= OpMinPool && i.count != '0) else $error("an illegal instruction");
      recipe_o <= '{op: i.op, from: bitwise ? TypeInt32 : i.from, to: bitwise ? TypeInt32 : i.to,
                    rounding: i.rounding, position: i.position, pools: pools,
                    all_lanes: !bitwise & !widest[1]};
      walk_o <= '{pools: pools, from_shift: from, to_shift: to, per_beat: 8'(LineBytes) >> widest,
                  dst: i.dst, a: i.a, b: i.b[23:0], count: i.count, period: i.period,
                  window: i.window, pixel: i.count << from, default: '0};
      reads_a_o <= i.op != OpFill;
      reads_b_o <= i.reads_b;
      scalar_o <= from[1] ? i.b : from[0] ? {2{i.b[15:0]}} : {4{i.b[7:0]}};
    end else if (taken_q) begin
      walk_o.pitch  <= walk_o.pixel * walk_o.window.width;
      walk_o.step_w <= walk_o.pixel * walk_o.window.stride_w;
    end else if (start_o) begin
      walk_o.step_h <= walk_o.pitch * walk_o.window.stride_h;
    end
  end
endmodule
