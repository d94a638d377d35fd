# Builds presil's own design with faults that the variable FAULT switches on when it runs:
#   1  the add's results are wrong          4  each operation takes a cycle more
#   2  the fifth operation's results are    5  the fourth operation ends in $fatal
#   3  the add writes with another ID     6  both 2 and 4
file(REMOVE_RECURSE "${FOLDER}")
execute_process(COMMAND "${PRESIL}" rtl copy "${FOLDER}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(READ "${FOLDER}/fpga/fpga_top.sv" top)

function(plant old new)
  string(FIND "${top}" "${old}" found)
  if(found EQUAL -1)
    message(FATAL_ERROR "fpga_top.sv no longer has: ${old}")
  endif()
  string(REPLACE "${old}" "${new}" planted "${top}")
  set(top "${planted}" PARENT_SCOPE)
endfunction()

plant("  // Control." [[
  int fault, starts;
  logic adding, scaled_late;
  initial fault = $c32("(getenv(\"FAULT\") ? atoi(getenv(\"FAULT\")) : 0)");
  // Control.]])
plant(".word_i(word), .strobe_i(strobe),\n    .aw_valid_o"
      ".word_i(word ^ {DataWidth{fault == 1 && adding || fault inside {2, 6} && starts == 5}}),
       .strobe_i(strobe), .aw_valid_o")
plant("m_axi_awid    = 1'b0" "m_axi_awid = fault == 3 && adding")
plant(".scaled_i(scaled)" ".scaled_i(fault inside {4, 6} ? scaled_late : scaled)")
plant("endmodule" [[
  always @(posedge clk_i) begin
    starts      <= rst_ni ? starts + int'(start) : 0;
    adding      <= rst_ni && (add_command || adding && !bypass_command);
    scaled_late <= rst_ni && scaled;
    if (fault == 5 && rst_ni && starts == 4 && m_axi_wvalid) $fatal(1, "planted <b>&</b>");
  end
endmodule]])
file(WRITE "${FOLDER}/fpga/fpga_top.sv" "${top}")
execute_process(COMMAND "${PRESIL}" rtl build --quick -o "${FOLDER}.so" "${FOLDER}"
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
