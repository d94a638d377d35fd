// From a design's sources to a board: presil init, the board file, and building.
#include "testbench/board/soc/soc_case.h"

namespace presil::test {
namespace {

// The ports of a 32-bit AXI4-Lite slave that only reads. `style` has {} where a signal's name goes.
std::string lite_ports(const std::string& style, bool in_capitals = false) {
  const std::vector<std::pair<std::string, std::string>> signals{
      {"input [7:0]", "araddr"},        {"input", "arvalid"},       {"output", "arready"},
      {"output logic [31:0]", "rdata"}, {"output logic", "rvalid"}, {"input", "rready"}};
  std::string ports;
  for (auto [type, name] : signals) {
    if (in_capitals) std::ranges::transform(name, name.begin(), toupper);
    const std::string direction = type.starts_with("input") ? "i" : "o";
    const std::string pin = std::regex_replace(style, std::regex("\\{\\}"), name);
    ports += ", " + type + " " + std::regex_replace(pin, std::regex("@"), direction);
  }
  return ports;
}

Output init(const Scratch& scratch, const std::string& text, const Words& options = {}) {
  return presil(Words{"init", scratch.write("top.sv", text), "-o", scratch.path("board.toml")} +
                options);
}

TEST(Init, FindsBusesClocksAndResetsInEachStyleOfNames) {
  struct Style {
    std::string ports;
    std::string shown;
  };
  const std::vector<Style> styles{
      {"input s00_axi_aclk, input s00_axi_aresetn" + lite_ports("s00_axi_{}"),
       "s00_axi_aclk resets: s00_axi_aresetn (active low) slaves: s00_axi (AXI4-Lite, 32 bits, "
       "reads only)"},
      {"input ap_clk, input ap_rst_n, output interrupt" + lite_ports("s_axi_control_{}", true),
       "ap_clk resets: ap_rst_n (active low) slaves: s_axi_control (AXI4-Lite, 32 bits, reads "
       "only) interrupts: interrupt (active high)"},
      {"input clk_i, input rst_ni, input test_en_i" + lite_ports("cfg_{}_@"),
       "clk_i resets: rst_ni (active low) slaves: cfg (AXI4-Lite, 32 bits, reads only) tied to 0: "
       "test_en_i"},
      {"input clock, input reset, input clk_en" + lite_ports("@_bus_{}"),
       "clock resets: reset (active high) slaves: bus (AXI4-Lite, 32 bits, reads only) tied to 1: "
       "clk_en"},
      {"input clk, b_rst, core_rst_b, rst_a, rst_b" + lite_ports("s_{}"),
       "clk resets: b_rst (active high), core_rst_b (active low), rst_a (active high), rst_b "
       "(active high) slaves: s (AXI4-Lite, 32 bits, reads only)"},
      {"input clk" + lite_ports("s_a_{}") + lite_ports("soc__b__{}"),
       "clk slaves: s_a (AXI4-Lite, 32 bits, reads only), soc_b (AXI4-Lite, 32 bits, reads only)"},
      {"input clk, io_ar_arvalid, io_r_rready, input [7:0] io_ar_araddr, output io_ar_arready, "
       "io_r_rvalid, output [31:0] io_r_rdata",
       "clk slaves: io (AXI4-Lite, 32 bits, reads only)"},
  };
  for (const Style& style : styles) {
    const Output output = init(Scratch(), "module top(" + style.ports + "); endmodule\n");
    EXPECT_THAT(std::regex_replace(output.out, std::regex("\\s+"), " "),
                testing::StartsWith("top clocks: " + style.shown + " wrote"))
        << output;
  }
}

TEST(Init, TakesEitherNameOfAnApbStrobe) {
  for (const std::string strobe : {"PSTRB", "PWSTRB"}) {
    const Output output = init(Scratch(),
                               "module top(input PCLK, PSEL, PENABLE, PWRITE, input [31:0] PADDR, "
                               "PWDATA, output [31:0] PRDATA, input [3:0] " +
                                   strobe + "); endmodule\n");
    EXPECT_THAT(output.out, HasSubstr("apb (APB, 32 bits)\nwrote"));
  }
}

TEST(Init, TakesTheOnlyTopThatADriverCanReach) {
  const Output output =
      init(Scratch(), "module spare(input clk); endmodule\nmodule core(input clk" +
                          lite_ports("s_{}") + "); endmodule\n");
  EXPECT_THAT(output.out, testing::StartsWith("core\n")) << output;
}

TEST(Init, PassesOverABrokenModuleOnlyIfItHasNoBus) {
  const Scratch scratch;
  const std::string core = "module core(input clk" + lite_ports("s_{}") + "); endmodule\n";
  const std::string spare = scratch.write("spare.v", "module spare(input a); ip i(); endmodule\n");
  EXPECT_THAT(init(scratch, core, {spare}).out, testing::StartsWith("core\n"));
  scratch.write("spare.v", "module spare(input awvalid); ip i(); endmodule\n");
  EXPECT_THAT(init(scratch, core, {spare, "--force"}).err,
              HasSubstr("spare may be the top module"));
}

TEST(Init, NamesWhatIsMissingAndKeepsAnEarlierFile) {
  const Scratch scratch;
  EXPECT_THAT(init(scratch, "module top(input clk); endmodule\n").err,
              HasSubstr("has no AXI or APB slave port"));
  const std::string unclocked = "module top(input tick" + lite_ports("s_{}") + "); endmodule\n";
  EXPECT_THAT(init(scratch, unclocked).err, HasSubstr("no input has the name of a clock"));
  EXPECT_EQ(init(scratch, unclocked, {"--clock", "tick"}).status, 0);
  EXPECT_THAT(init(scratch, unclocked).err, HasSubstr("exists already"));
  EXPECT_THAT(read_file(scratch.path("board.toml")), HasSubstr(R"(clocks = ["tick"])"));
}

TEST(SocBoardFile, EachMistakeIsNamed) {
  const std::string device =
      "[[device]]\nname = 'a'\naddress = 0xA0000000\nsize = 0x1000\nrtl = ['" +
      source("host/soc/examples/scaler.sv") + "']\n";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "has no [[device]]"},
      {device + "tpo = 'scaler'", "tpo"},
      {device + "interrupts = ['irx']", "'irx', which is no output of the design"},
      {device + device, "overlaps a.s_axi at 0xa0000000..0xa0000fff"},
      {device + "[[buffer]]\nname = '../x'\nsize = 1", "must have 1 to 48 letters"},
      {device + "[[buffer]]\nname = 'b'\nsize = 1\naddress = 12", "must be a multiple of 0x1000"},
  };
  for (const auto& [text, message] : mistakes) {
    const Scratch scratch;
    const auto result =
        run_on_soc({"true"}, {},
                   scratch.write("b.toml", "name = 'b'\nfamily = 'soc'\nclock_mhz = 50\n" + text));
    EXPECT_EQ(result.status, 125) << result;
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(SocDesigns, WavesHaveTheChosenSignalsAndTheClock) {
  const Scratch scratch;
  const std::string board = scratch.path("board.toml");
  ASSERT_EQ(presil({"init", source("host/soc/examples/scaler.sv"), "-o", board}).status, 0);
  const auto result = run_on_soc({built("examples/scaler_driver")},
                                 {"--waves", scratch.path("a.vcd"), "--waves-scope", "irq"}, board);
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(read_file(scratch.path("a.vcd")).substr(0, 1000),
              testing::ContainsRegex(
                  "module scaler .end\n.var wire 1 . clk .end\n.var wire 1 . irq .end\n.upscope"));
  EXPECT_THAT(read_file(scratch.path("a.gtkw")), HasSubstr("\nscaler.irq\n"));
}

// A read-only slave's logic. `pin` has {} where a signal's name goes.
std::string answers_with(const std::string& value, const std::string& pin = "s_{}") {
  const std::string logic = R"(
      assign {arready} = !{rvalid};
      always @(posedge clk) {rvalid} <= {rvalid} ? !{rready} : {arvalid};
      always @(posedge clk) {rdata} <= )";
  const std::string name = std::regex_replace(pin, std::regex("\\{\\}"), "$$1");
  return std::regex_replace(logic, std::regex("\\{(\\w+)\\}"), name) + value + ";\n";
}

// What the board that `presil init` has written gives at those addresses.
std::string values_at(const Scratch& scratch, const Words& addresses) {
  const auto result =
      run_on_soc(Words{"sh", "-c", "for at; do busybox devmem $at; done", "sh"} + addresses, {},
                 scratch.path("board.toml"));
  return result.err + result.out;
}

TEST(SocDesigns, MayHoldWhatOnlyFpgaToolsAccept) {
  const Scratch scratch;
  scratch.write("ones.vh", "assign ones = `NONE | /* { */ {N\r\n{1'b1}};\r\n");
  scratch.write("old.v",
                "\xEF\xBB\xBF`define NONE 8'd0\r\n"
                "module old #(parameter N = 0) (output [7:0] ones, output [7:0] byte);\r\n"
                "`include \"ones.vh\"\r\n"
                "assign byte = {N{2'b01}} + {(N + N){1'b1}};\r\nendmodule\r\n");
  const Output made = init(scratch,
                           "module top(input clk, inout sda" + lite_ports("s_{}") + R"();
      wire [7:0] a, b, c, d;
      wire one;  // verilator lint_off WIDTHEXPAND
      old #(0) none(a, b);
      old #(3) three(c, d);
      (* DONT_TOUCH = "true" *) FDRE flop(.C(clk), .CE(1), .R(0), .D(1), .Q(one));
    )" + answers_with("{one, a[6:0], b, c, d}") +
                               "endmodule\n",
                           {scratch.write("list.f", "// Comment\nold.v\n")});
  ASSERT_EQ(made.status, 0) << made;
  EXPECT_EQ(values_at(scratch, {"0xA0000000"}), "0x80000754\n");
}

TEST(SocDesigns, MayBeAFolderInAnyOrderWithCodeForOtherSimulators) {
  const Scratch scratch;
  std::filesystem::create_directories(scratch.path("headers/core"));
  scratch.write("headers/core/words.svh", "localparam int Words = 200;\n");
  scratch.write("headers/global.vh", "`define STEP 3\n");
  scratch.write("z_later.sv", "`define BASE pkg::Base\n");
  scratch.write("z_package.sv", "package pkg; localparam int Base = 4096; endpackage\n");
  const std::string top = scratch.write("top.sv",
                                        "module top(input clk, rst" + lite_ports("s_{}") + R"();
      import pkg::*;
      `include "core/words.svh"
      int memory[Words];
      enum logic {Off, On} state;
      always @(posedge clk) if (rst) for (int i = 0; i < Words; ++i) memory[i] <= `BASE + `STEP * i;
      always @(posedge clk) state <= 1'b1;
      sequence twice; s_rvalid ##1 s_rvalid; endsequence : twice
      held: assert property (@(posedge clk) twice |-> state)
        else begin $error("a;b"); end
      `ifndef SYNTHESIS
      initial wait (state) $display("started");
      `endif
    )" + answers_with("memory[s_araddr]") + "endmodule\n");
  const Output made = presil({"init", scratch.path(""), "-o", scratch.path("board.toml")});
  ASSERT_EQ(made.status, 0) << made;
  const std::string output = values_at(scratch, {"0xA00000C0"});
  EXPECT_THAT(output, HasSubstr("refused the assertion at " + top + ":9, so that is left out"));
  EXPECT_THAT(output, testing::EndsWith("so SYNTHESIS is defined\n0x00001240\n"));
}

TEST(SocDesigns, MayUseXilinxsSimplePrimitives) {
  const Scratch scratch;
  // Each digit of `rose` has the cycle in which one of the outputs was first high.
  const Output made = init(scratch, "module top(input clk_in, inout io" + lite_ports("s_{}") + R"();
      wire clk, buffered, driven;
      wire [7:0] out;
      logic [3:0] cycle = 0;
      logic [7:0][3:0] rose = 0;
      wire go = cycle >= 2;
      IBUF ibuf(.I(clk_in), .O(buffered));
      BUFG bufg(.I(buffered), .O(clk));
      OBUF obuf(.I(go), .O(driven));
      IOBUF iobuf(.I(driven), .T(1'b0), .IO(io), .O(out[0]));
      FDRE fdre(.C(clk), .CE(1), .R(!go), .D(1), .Q(out[1]));
      FDSE #(.INIT(0)) fdse(.C(clk), .CE(0), .S(go), .D(1), .Q(out[2]));
      FDCE fdce(.C(clk), .CE(1), .CLR(!go), .D(1), .Q(out[3]));
      FDPE #(.INIT(0)) fdpe(.C(clk), .CE(0), .PRE(go), .D(1), .Q(out[4]));
      SRL16E srl16(.CLK(clk), .CE(1), .D(go), .A0(0), .A1(1), .A2(0), .A3(0), .Q(out[5]));
      SRLC32E srl32(.CLK(clk), .CE(1), .D(go), .A(5'd6), .Q(out[6]));
      xpm_cdc_single cdc(.src_clk(clk), .src_in(go), .dest_clk(clk), .dest_out(out[7]));
      always @(posedge clk) begin
        if (cycle != 15) cycle <= cycle + 1;
        for (int i = 0; i < 8; ++i) if (out[i] && rose[i] == 0) rose[i] <= cycle;
      end
    )" + answers_with("rose") + "endmodule\n");
  ASSERT_EQ(made.status, 0) << made;
  EXPECT_EQ(values_at(scratch, {"0xA0000000"}), "0x79523332\n");
}

TEST(Init, ShowsTheUsersOwnErrorWhenNoRepairHelps) {
  const Scratch scratch;
  const std::string broken = scratch.write("broken.v", "module b(input logic a);\nassign = 1;\n");
  EXPECT_THAT(presil({"init", broken, "-o", scratch.path("b.toml")}).err,
              HasSubstr(broken + ":2:8: syntax error"));
  // A zero in its place would move the other bit.
  EXPECT_THAT(init(scratch, "module top(input a); wire [1:0] b = {a, {{0{a}}}}; endmodule\n").err,
              HasSubstr("Replication value of 0"));
  EXPECT_THAT(init(scratch, "module top(input clk); fifo_generator_0 f(); endmodule\n").err,
              HasSubstr("add a Verilog model of it:\n  'fifo_generator_0', at "));
}

TEST(Init, TakesFromALibraryWhatTheTopNeeds) {
  const Scratch scratch;
  scratch.write("a.sv", "`include \"byte.svh\"\nmodule core(input clk" + lite_ports("s_{}") +
                            "); `BYTE b; part p(); endmodule\n");
  scratch.write("byte.svh", "`define BYTE types::byte_t\n");
  scratch.write("parts.sv", "module part(input a); endmodule\n");
  scratch.write("piece.v", "reg c = 0;\ninitial c = 1;\n");
  scratch.write("piece_user.v", "module other(input a);\n`include \"piece.v\"\nendmodule\n");
  scratch.write("tests.sv", "package tests; covergroup g; endgroup endpackage\n");
  scratch.write("types.sv", "package types; typedef logic [7:0] byte_t; endpackage\n");
  const Output output =
      presil({"init", scratch.path(""), "--top", "core", "-o", scratch.path("b.toml")});
  EXPECT_THAT(output.out, testing::StartsWith("core\n")) << output;
}

TEST(SocDesigns, FindAMemorysFileBesideThemIfItsPathIsOfAnotherMachine) {
  const Scratch scratch;
  scratch.write("rom.mem", "c0ffee\n");
  const Output made = init(scratch, "module top(input clk" + lite_ports("s_{}") + R"();
      int rom[1];
      initial $readmemh("C:/Users/me/project/rom.mem", rom);
    )" + answers_with("rom[0]") + "endmodule\n");
  ASSERT_EQ(made.status, 0) << made;
  EXPECT_EQ(values_at(scratch, {"0xA0000000"}), "0x00C0FFEE\n");
}

TEST(Init, LeavesOutTheTestbenchesInAFolder) {
  const Scratch scratch;
  scratch.write("core.sv", "module core(input clk" + lite_ports("s_{}") + "); endmodule\n");
  scratch.write("bench.sv", "`include \"uvm_macros.svh\"\nmodule bench(); core c(); endmodule\n");
  const Output output = presil({"init", scratch.path(""), "-o", scratch.path("b.toml")});
  EXPECT_THAT(output.out, testing::StartsWith("core\n")) << output;
}

TEST(SocDesigns, MayHaveBusesInStructsAndArrays) {
  const Scratch scratch;
  const Output made =
      init(scratch,
           R"(
    typedef struct packed { logic [7:0] addr; logic [2:0] prot; } ar_t;
    typedef struct packed { logic [31:0] data; logic [1:0] resp; } r_t;
    typedef struct packed { ar_t ar; logic ar_valid; logic r_ready; } req_t;
    typedef struct packed { logic ar_ready; r_t r; logic r_valid; } rsp_t;
    module top #(parameter int Base = 0) (
        input clk, input \odd.name , input switch,
        input req_t [1:0] a_req_i, output rsp_t a_rsp_o[2],
        input [15:0] b_araddr, input [1:0] b_arvalid, b_rready, output [1:0] b_arready, b_rvalid,
        output [1:0][31:0] b_rdata);
      for (genvar i = 0; i < 2; ++i) begin
        logic s_arready, s_rvalid;
        logic [31:0] s_rdata;
        wire s_arvalid = a_req_i[i].ar_valid, s_rready = a_req_i[i].r_ready;
        assign a_rsp_o[i] = {s_arready, s_rdata, 2'b00, s_rvalid};
    )" + answers_with("Base + 256 * i + a_req_i[i].ar.addr") +
               answers_with("512 + 256 * i + b_araddr[8 * i +: 8]", "b_{}[i]") + "end endmodule\n",
           {"-G", "Base=4096"});
  ASSERT_EQ(made.status, 0) << made;
  EXPECT_THAT(made.out, testing::ContainsRegex("^top\n.*a_0 .*a_1 .*b_0 .*b_1 "));
  EXPECT_EQ(values_at(scratch, {"0xA0000004", "0xA0010008", "0xA002000C", "0xA0030010"}),
            "0x00001004\n0x00001108\n0x0000020C\n0x00000310\n");
}

TEST(SocDesigns, MayHaveBusesInInterfaces) {
  const Scratch scratch;
  const std::string interface = R"(
    interface lite #(parameter int Bits = 8) (input logic aclk);
      logic [7:0] araddr;
      logic [Bits-1:0] rdata;
      logic arvalid, arready, rvalid, rready;
      modport slave(input aclk, araddr, arvalid, rready, output arready, rdata, rvalid);
    endinterface
  )";
  EXPECT_THAT(init(scratch, interface + "module top(lite bus); endmodule\n").err,
              HasSubstr("top.sv:8: an interface that is a port of the top module must be"));
  const std::string design = interface + "module top(lite.slave bus); wire clk = bus.aclk;" +
                             answers_with("32'hCAFE0000 + bus.araddr", "bus.{}") + "endmodule\n";
  EXPECT_THAT(init(scratch, design, {"-G", "bux.Bits=32"}).err, HasSubstr("no such port"));
  const Output made = init(scratch, design, {"-G", "bus.Bits=32"});
  ASSERT_EQ(made.status, 0) << made;
  EXPECT_EQ(values_at(scratch, {"0xA0000024"}), "0xCAFE0024\n");
}

TEST(SocDesigns, AreBuiltAgainJustWhenTheContentOfAFileChanges) {
  const Scratch scratch;
  const std::string header = scratch.write("value.vh", "`define VALUE 1\n");
  scratch.write("twice.c", "int twice(int value) { return 2 * value; }\n");
  const Output made =
      init(scratch, "`include \"value.vh\"\nmodule top(input clk" + lite_ports("s_{}") + R"();
      import "DPI-C" function int twice(int value);
      logic answers = 0;
      assign {s_arready, s_rvalid, s_rdata} = {!answers, answers, twice(`VALUE)};
      always @(posedge clk) answers <= answers ? !s_rready : s_arvalid;
    endmodule
  )",
           {scratch.path("twice.c")});
  ASSERT_EQ(made.status, 0) << made;
  const auto read_register = [&] {
    const Output output =
        capture({{built("bin/presil"), "run", "--board", scratch.path("board.toml"), "--stalls",
                  "0", "--", "busybox", "devmem", "0xA0000000"},
                 {{"XDG_CACHE_HOME", built("cache")}}});
    return output.err + output.out;
  };
  EXPECT_EQ(read_register(), "presil: building top\n0x00000002\n");
  const auto time = std::filesystem::last_write_time(header);
  scratch.write("value.vh", "`define VALUE 1\n");
  EXPECT_EQ(read_register(), "0x00000002\n");
  scratch.write("value.vh", "`define VALUE 4\n");
  std::filesystem::last_write_time(header, time);
  EXPECT_EQ(read_register(), "presil: building top\n0x00000008\n");
}

}  // namespace
}  // namespace presil::test
