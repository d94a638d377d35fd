# Builds presil's vector unit with faults that the variable FAULT switches on when it runs.
# vector_random_test.cpp says what each is. Those of a reset show only once the unit has run.
include("${CMAKE_CURRENT_LIST_DIR}/plant.cmake")

plant_in(vector/vector_unit.sv)
plant("  // The queue." "  logic has_run = 1'b0, pushed_q;
  int takes;
  always @(posedge clk_i) begin
    if (rst_ni && take) has_run <= 1'b1;
    pushed_q <= rst_ni & push;
    takes    <= rst_ni ? takes + int'(take) : 0;
  end")
plant("assign push       = op_valid_i & op_ready_o;"
      "assign push = op_valid_i & op_ready_o & !(fault == 2 && !enable)
                     & !(fault == 3 && w_valid_o && w_last_o);")
plant("32'(queued_q) != QueueDepth;" "32'(queued_q) != QueueDepth + int'(fault == 4);")
plant("waiting & !busy_q;" "waiting & (!busy_q || fault == 5 && beats_q[Load].valid && beats_q[Load].ends);")
plant(".instruction_i(instruction)" ".instruction_i(late)")
plant("  // Control." "  instruction_t late;
  always_comb begin
    late = instruction;
    if (fault == 1 && pushed_q) late.position = op_position_i;
    if (fault == 15 && takes == 256) late.dst += 24'd4;
  end")
plant("      queued_q  <= '0;" "      if (!(fault == 10 && has_run)) queued_q <= '0;")
plant("      busy_q    <= 1'b0;" "      if (!(fault == 11 && has_run)) busy_q <= 1'b0;")
plant(".clear_i(!rst_ni)" ".clear_i(!rst_ni && !(fault == 12 && has_run))")
plant("if (!rst_ni) beats_q[stage]" "if (!rst_ni && !(fault == 13 && has_run)) beats_q[stage]")
plant("if (push != take) queued_q <= push ?"
      "if (push != take || fault == 6 && push) queued_q <= push && !take ?")

plant_in(vector/nram_reader.sv)
plant("  logic [ReadLatency:0]      valid_q;" "  logic [ReadLatency:0] valid_q;
  line_t early_q;
  logic  was_stalled_q;
  always @(posedge clk_i) begin
    if (!enable_i) early_q <= even_i;
    was_stalled_q <= !enable_i;
  end")
plant("offset[7] ? {even_i, odd_i} : {odd_i, even_i};"
      "offset[7] ? {even_i, odd_i} : {odd_i, fault == 7 && was_stalled_q ? early_q : even_i};")
plant("      banks_o <= '0;" "      banks_o <= {1'b0, fault == 14};")
plant("{2{valid_i}} & {" "{2{valid_i}} & ~{fault == 8 && odd_row_o == address_i[23:8] && banks_o[1], 1'b0} & {")

plant_in(vector/nram_writer.sv)
plant("else if (enable_i) valid_o" "else if (!enable_i && fault == 9) valid_o <= 1'b0;
                                    else if (enable_i) valid_o")

build_planted(--board mlu370)
