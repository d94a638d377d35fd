// The vector unit of an MLU core. It takes a 128-byte line of each operand in a cycle, from any
// byte address, and an instruction of N beats takes N + 16 granted cycles.
//
// Instructions wait in a queue, and each starts once the one before has written its last line, so
// one may read what another wrote. Within one, writes trail reads: a destination may be a source,
// or lie below it. While nram_grant_i is low all but the queue holds still. Reset is synchronous
// and takes one cycle. No output depends on an input within a cycle.
module vector_unit
  import vector_pkg::*;
#(
  parameter int Mlu200     = 0,  // 1 for its arithmetic, 0 for that of MLU300
  parameter int QueueDepth = 4
) (
  input  logic          clk_i,
  input  logic          rst_ni,

  // Instructions, as instruction_t describes them.
  input  logic          op_valid_i,
  output logic          op_ready_o,
  input  logic [4:0]    op_code_i,
  input  logic [2:0]    op_from_i,
  input  logic [2:0]    op_to_i,
  input  logic [2:0]    op_rounding_i,
  input  logic [7:0]    op_position_i,
  input  logic          op_reads_b_i,
  input  logic [23:0]   op_dst_i,
  input  logic [23:0]   op_a_i,
  input  logic [31:0]   op_b_i,
  input  logic [23:0]   op_count_i,
  input  logic [23:0]   op_period_i,
  input  logic [23:0]   op_height_i,
  input  logic [23:0]   op_width_i,
  input  logic [23:0]   op_kh_i,
  input  logic [23:0]   op_kw_i,
  input  logic [23:0]   op_stride_h_i,
  input  logic [23:0]   op_stride_w_i,

  // NRAM, which serves all three ports in each cycle that it grants.
  input  logic          nram_grant_i,

  output logic [1:0]    a_banks_o,
  output logic [15:0]   a_even_row_o,
  output logic [15:0]   a_odd_row_o,
  input  logic [1023:0] a_even_i,
  input  logic [1023:0] a_odd_i,

  output logic [1:0]    b_banks_o,
  output logic [15:0]   b_even_row_o,
  output logic [15:0]   b_odd_row_o,
  input  logic [1023:0] b_even_i,
  input  logic [1023:0] b_odd_i,

  output logic          w_valid_o,
  output logic          w_last_o,  // this write ends an instruction
  output logic [15:0]   w_even_row_o,
  output logic [15:0]   w_odd_row_o,
  output logic [127:0]  w_even_strobe_o,
  output logic [127:0]  w_odd_strobe_o,
  output logic [1023:0] w_data_o
);
  // Where a beat is in beats_q while each stage works on it.
  localparam int Spread  = ReadLatency + 1;
  localparam int Load    = Spread + 1;
  localparam int Compute = Load + 1;
  localparam int Settle  = Compute + 1;
  localparam int Store   = Settle + 1;
  localparam int Gather  = Store + 1;
  localparam int Write   = Gather + 1;

  // The queue.
  instruction_t                instruction;
  logic [$clog2(QueueDepth):0] queued_q;
  logic                        enable, push, waiting, take, busy_q, landing_q;

  assign enable     = nram_grant_i;
  assign op_ready_o = 32'(queued_q) != QueueDepth;
  assign push       = op_valid_i & op_ready_o;
  assign take       = rst_ni & enable & waiting & !busy_q;

  fifo #(.Width($bits(instruction_t)), .Depth(QueueDepth)) u_queue (
    .clk_i, .clear_i(!rst_ni), .push_i(push),
    .data_i({op_code_i, op_from_i, op_to_i, op_rounding_i, op_position_i, op_reads_b_i, op_dst_i,
             op_a_i, op_b_i, op_count_i, op_period_i, op_height_i, op_width_i, op_kh_i, op_kw_i,
             op_stride_h_i, op_stride_w_i}),
    .valid_o(waiting), .data_o(instruction), .pop_i(take)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      queued_q  <= '0;
      busy_q    <= 1'b0;
      landing_q <= 1'b0;
    end else begin
      if (push != take) queued_q <= push ? queued_q + 1'b1 : queued_q - 1'b1;
      if (enable) begin
        landing_q <= w_valid_o & w_last_o;
        busy_q    <= take | busy_q & !landing_q;
      end
    end
  end

  // Control.
  walk_t       walk;
  recipe_t     recipe;
  beat_t       beat;
  word_t       a_address, b_address;
  logic [31:0] scalar;
  logic [7:0]  read_bytes;
  logic        start, reads_a, reads_b;

  vector_decoder u_decoder (
    .clk_i, .rst_ni, .enable_i(enable), .take_i(take), .instruction_i(instruction),
    .start_o(start), .walk_o(walk), .recipe_o(recipe), .reads_a_o(reads_a), .reads_b_o(reads_b),
    .scalar_o(scalar)
  );

  vector_walker u_walker (
    .clk_i, .rst_ni, .enable_i(enable), .start_i(start), .walk_i(walk),
    .beat_o(beat), .a_o(a_address), .b_o(b_address), .read_bytes_o(read_bytes)
  );

  beat_t beats_q[Write+1];

  for (genvar stage = 0; stage <= Write; stage++) begin : gen_beats
    always_ff @(posedge clk_i) begin
      if (!rst_ni) beats_q[stage] <= '0;
      else if (enable) beats_q[stage] <= stage == 0 ? beat : beats_q[stage==0?0:stage-1];
    end
  end

  // The datapath.
  line_t             a_line, b_line, result_line;
  logic [63:0][31:0] a_lanes, b_lanes, result_lanes;

  nram_reader u_read_a (
    .clk_i, .rst_ni, .enable_i(enable),
    .valid_i(beat.valid & reads_a), .address_i(a_address), .bytes_i(read_bytes), .line_o(a_line),
    .banks_o(a_banks_o), .even_row_o(a_even_row_o), .odd_row_o(a_odd_row_o),
    .even_i(a_even_i), .odd_i(a_odd_i)
  );

  nram_reader u_read_b (
    .clk_i, .rst_ni, .enable_i(enable),
    .valid_i(beat.valid & reads_b), .address_i(b_address), .bytes_i(read_bytes), .line_o(b_line),
    .banks_o(b_banks_o), .even_row_o(b_even_row_o), .odd_row_o(b_odd_row_o),
    .even_i(b_even_i), .odd_i(b_odd_i)
  );

  lane_spreader u_spread_a (
    .clk_i, .valid_i(enable & beats_q[Spread].valid), .type_i(recipe.from), .line_i(a_line),
    .lanes_o(a_lanes)
  );

  lane_spreader u_spread_b (
    .clk_i, .valid_i(enable & beats_q[Spread].valid), .type_i(recipe.from),
    .line_i(reads_b ? b_line : {32{scalar}}), .lanes_o(b_lanes)
  );

  vector_lanes #(.Mlu200(Mlu200 != 0)) u_lanes (
    .clk_i, .recipe_i(recipe),
    .load_i(enable & beats_q[Load].valid),
    .compute_i(enable & beats_q[Compute].valid), .opens_i(beats_q[Compute].opens),
    .settle_i(enable & beats_q[Settle].valid),
    .store_i(enable & beats_q[Store].valid & beats_q[Store].writes),
    .a_i(a_lanes), .b_i(b_lanes), .results_o(result_lanes)
  );

  lane_gatherer u_gather (
    .clk_i, .valid_i(enable & beats_q[Gather].valid), .type_i(recipe.to), .lanes_i(result_lanes),
    .line_o(result_line)
  );

  nram_writer u_write (
    .clk_i, .rst_ni, .enable_i(enable),
    .valid_i(beats_q[Write].valid & beats_q[Write].writes), .last_i(beats_q[Write].ends),
    .address_i(beats_q[Write].dst), .bytes_i(beats_q[Write].bytes), .line_i(result_line),
    .valid_o(w_valid_o), .last_o(w_last_o), .even_row_o(w_even_row_o), .odd_row_o(w_odd_row_o),
    .even_strobe_o(w_even_strobe_o), .odd_strobe_o(w_odd_strobe_o), .data_o(w_data_o)
  );
endmodule
