# Builds presil's own design with faults that the variable FAULT switches on when it runs:
#   1  the add's results are wrong          4  each operation takes a cycle more
#   2  the fifth operation's results are    5  the fourth operation ends in $fatal
#   3  the add writes with another ID     6  both 2 and 4
# Those that change data or count operations spare the control checks, whose memory lies further up.
include("${CMAKE_CURRENT_LIST_DIR}/plant.cmake")

plant_in(fpga/fpga_top.sv)
plant("  // Control." [[
  int starts = 0;
  logic adding, scaled_late, is_numbered;
  // Control.]])
plant(".word_i(word), .strobe_i(strobe),\n    .aw_valid_o"
      ".word_i(word ^ {DataWidth{is_numbered && (fault == 1 && adding ||
                                                 fault inside {2, 6} && starts == 5)}}),
       .strobe_i(strobe), .aw_valid_o")
plant("m_axi_awid    = 1'b0" "m_axi_awid = fault == 3 && adding && is_numbered")
plant(".scaled_i(scaled)" ".scaled_i(fault inside {4, 6} ? scaled_late : scaled)")
plant("endmodule" [[
  assign is_numbered = job.out < 32'h2010_0000;
  always @(posedge clk_i) begin
    if (rst_ni && start && is_numbered) starts <= starts + 1;
    adding      <= rst_ni && (add_command || adding && !bypass_command);
    scaled_late <= rst_ni && scaled;
    if (fault == 5 && rst_ni && starts == 4 && m_axi_wvalid) $fatal(1, "planted <b>&</b>");
  end
endmodule]])

# The faults of the control path, from 100 on, and designs of other makes, from 200 on.
include("${CMAKE_CURRENT_LIST_DIR}/control_faults.cmake")
build_planted()
