# A part of faulty_design.cmake. control_test.cpp says what each of these faults is. Those of a
# reset show only once the design has run, so that its first reset still works.
plant("!start & bus_error_q | m_axi_rvalid & m_axi_rresp[1] |
                   m_axi_bvalid & m_axi_bresp[1];"
      "(rst_ni || fault != 130) & !(start && fault != 130) & bus_error_q
       | m_axi_rvalid & m_axi_rresp[1] & !(fault == 131 && !m_axi_rlast)
         & !(fault == 132 && m_axi_rid) & !(fault == 133 && !m_axi_rresp[0])
       | m_axi_bvalid & m_axi_bresp[1] & !(fault == 134 && m_axi_bresp[0]);
       if (fault == 135 && m_axi_bvalid && !m_axi_bresp[1] && bus_error_q && write_failed)
         bus_error_q <= 1'b0;
       write_failed <= m_axi_bvalid ? m_axi_bresp[1] : write_failed && !start;
       line_q       <= rst_ni ? {line_q[6:0], line} : '0;")
plant("  // Control." "  logic write_failed, line; logic [7:0] line_q;
                       assign irq_o = fault == 200 ? line_q[7] : line;\n  // Control.")
plant(".clk_i, .rst_ni, .irq_o," ".clk_i, .rst_ni, .irq_o(line),")
plant(".b_valid_i(m_axi_bvalid)" ".b_valid_i(m_axi_bvalid && !(fault == 136 && m_axi_bresp[1]))")
plant(".type_i(job.activation), .slope_i(job.slope)"
      ".type_i(fault == 123 ? activation_e'(registers.activation.type_[2:0]) : job.activation),
       .slope_i(job.slope)")
plant("assign s_axi_bresp  = Okay;"
      "logic refused;
       always @(posedge clk_i) if (s_axi_awready) refused <= s_axi_awaddr inside {0, 'h50, 'h100};
       assign s_axi_bresp = fault == 201 && refused ? 2'b10 : Okay;")

plant_in(fpga/register_block.sv)
plant("  assign registers_o  = stored_q;" "  assign registers_o  = stored_q;
  logic has_run = 1'b0, was_polled;
  always @(posedge clk_i) begin
    if ((bypass_done_i || add_done_i) && rst_ni) has_run <= 1'b1;
    was_polled <= read && read_offset == InterruptOffset;
  end")
plant("      stored_q <= '0;" "      for (int i = 0; i < StoredCount; i++) begin
        if (!(fault == 140 && has_run && i == 22)) stored_q[i] <= 64'(fault == 100 && i == 4);
      end")
plant("write_offset == StoredOffsets[i]) begin"
      "(write_offset == StoredOffsets[i] || fault == 104 && write_offset == 12'h498 && i == 4)) begin")
plant("write_data_i, write_strobe_i);" "write_data_i & ~(64'(fault == 101 && i == 20) << 47),
          fault == 102 ? 8'hFF : fault == 103 ? {write_strobe_i[7:6], {2{write_strobe_i[4]}},
                                                 write_strobe_i[3:0]} : write_strobe_i);")
plant("write_strobe_i[0] && write_offset == AddCmdOffset"
      "(write_strobe_i[0] || fault == 105) && write_offset == AddCmdOffset")
plant("      bypass_interrupt_q <= 1'b0;\n      add_interrupt_q    <= 1'b0;\n      bus_error_q        <= 1'b0;"
      "      bypass_interrupt_q <= 1'b0;
      if (!(fault == 141 && has_run)) add_interrupt_q <= 1'b0;
      if (!(fault == 142 && has_run)) bus_error_q <= 1'b0;")
plant("restart_scale_o    <= 1'b1;" "restart_scale_o <= !(fault == 143 && has_run);")
plant("if (read && read_offset == InterruptOffset) begin"
      "if (read && (read_offset == InterruptOffset || fault == 112 && read_offset == 12'h50)
           || fault == 113 && bypass_command_o || fault == 106 && write_ready_o && write_offset == 0
           || fault == 115 && was_polled) begin")
plant("if (bypass_done_i) bypass_interrupt_q <= 1'b1;"
      "if (bypass_done_i && !(fault == 110 && read && read_offset == InterruptOffset))
         bypass_interrupt_q <= 1'b1;
       if (fault == 114 && bypass_done_i) add_interrupt_q <= 1'b0;
       if (fault == 107 && read && read_offset == HardwareStatusOffset) bus_error_q <= 1'b0;
       if (fault == 202 && (bypass_command_o || add_command_o)) bus_error_q <= 1'b0;")
plant("if (add_done_i) add_interrupt_q <= 1'b1;"
      "if (add_done_i && !(fault == 111 && irq_o && read && read_offset == InterruptOffset))
         add_interrupt_q <= 1'b1;")
plant("bypass: bypass_interrupt_q," "bypass: bypass_interrupt_q || fault == 116 && bypass_done_i,")
plant("revision: Revision," "revision: Revision + 16'(fault == 109),")
plant("r_data_o <= scale_q;" "r_data_o <= scale_q + 64'(fault == 117 && !has_run);")
plant("r_data_o <= stored_q[i];" "r_data_o <= stored_q[fault == 108 && i == 19 ? 18 : i];")

plant_in(fpga/sequencer.sv)
plant("bypass_waiting_q <= bypass_command_i |"
      "bypass_waiting_q <= bypass_command_i & !(fault == 120 && state_q != Idle)
                           & !(fault == 124 && jobs >= 256) |")
plant("add_waiting_q    <= add_command_i | add_waiting_q & !(start_o & is_add_q);"
      "add_waiting_q <= add_command_i & !(fault == 121 && scaled_i)
                        | add_waiting_q & !(start_o & is_add_q);
       has_run <= 1'b1;")
plant("      add_waiting_q    <= 1'b0;" "      if (!(fault == 144 && has_run)) add_waiting_q <= 1'b0;")
plant("  logic [31:0] words_left_q;" "  logic [31:0] words_left_q;\n  logic has_run = 1'b0;
  int jobs;
  always @(posedge clk_i) jobs <= rst_ni ? jobs + int'(start_o) : 0;")
plant("job.elements << from;" "(fault == 125 ? job.elements % 65536 : job.elements) << from;")
plant("scaled_i & is_add_q;" "scaled_i & (is_add_q || fault == 122 && add_waiting_q);")

plant_in(dma/dma_writer.sv)
plant("  // Alignment." "  logic has_run = 1'b0;
  always @(posedge clk_i) if (rst_ni && start_i) has_run <= 1'b1;")
plant("      open_q        <= '0;" "      if (!(fault == 145 && has_run)) open_q <= '0;")
plant(".clear_i(!rst_ni)" ".clear_i(!rst_ni && !(fault == 146 && has_run))")
