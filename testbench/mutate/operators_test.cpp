// Which mutants a text has, and how they are planted.
#include "sim/mutate/verilog/operators.h"

#include <gmock/gmock.h>

#include "sim/mutate/verilog/planting.h"

namespace presil::mutate {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

std::string module_with(const std::string& items) {
  return "`line 1 \"/a b/m.sv\" 0\nmodule m #(parameter P = 1);\n" + items + "\nendmodule\n";
}

// The changed lines of one kind, or of all.
std::vector<std::string> changes(const std::string& items, const std::string& kind = "") {
  std::vector<std::string> lines;
  for (const Edit& edit : find_edits(module_with(items))) {
    if (kind.empty() || edit.mutant.kind == kind) lines.push_back(edit.mutant.changed);
  }
  return lines;
}

TEST(Mutants, OfAConditionNeedNoSpaces) {
  EXPECT_THAT(changes("always@(*)\nif(a&&!b)\nx<=y<=z;"),
              UnorderedElementsAre("if(1'b1)", "if(1'b0)", "if(a || !b)", "if(!b)", "if(a)",
                                   "if(a&&b)", "x<=y < z;", ";"));
}

TEST(Mutants, KeepTheOperandsOfAChangedOperator) {
  EXPECT_THAT(changes("assign x = a & b & c | d;", "wrong operator"),
              UnorderedElementsAre("assign x = (a | b) & c | d;", "assign x = (a & b | c) | d;",
                                   "assign x = a & b & c & d;"));
  EXPECT_THAT(changes("assign x = a & b & c;", "dropped term"),
              UnorderedElementsAre("assign x = b & c;", "assign x = a & c;", "assign x = a & b;"));
}

TEST(Mutants, OfANumberDifferInItsLowestBit) {
  EXPECT_THAT(changes("assign a = 8 'h fF, b = '0, c = 9, d = 4'b1x, e = 1.5e-3;"),
              ElementsAre("assign a = 8 'h fE, b = '0, c = 9, d = 4'b1x, e = 1.5e-3;",
                          "assign a = 8 'h fF, b = '1, c = 9, d = 4'b1x, e = 1.5e-3;",
                          "assign a = 8 'h fF, b = '0, c = 8, d = 4'b1x, e = 1.5e-3;"));
}

TEST(Mutants, NameADroppedReset) {
  EXPECT_THAT(
      changes("always_ff @(posedge c) if (ap_rst == 1'b1)\nq <= 0;\nelse\nq <= rst_n & first;",
              "dropped reset"),
      UnorderedElementsAre(";", "q <= first;"));
}

TEST(Mutants, LeaveAloneWhatMustBeConstant) {
  for (const char* items :
       {"localparam Q = P + 1; wire [P-1:0] w; sub #(.W(P + 1)) u (.o(w[P-1]));",
        "function f(input n); f = n + 1; endfunction function g(input n); g = f(n) + 1; "
        "endfunction "
        "wire [g(1):0] w;",
        "for (genvar i = 0; i < P + 1; i++) if (i == 0) begin : g end",
        "always_comb for (int i = 0; i < 4; i++) case (s) P + 1, P ? 2 : 3: ; default ; endcase"}) {
    EXPECT_THAT(changes(items), IsEmpty()) << items;
  }
  EXPECT_THAT(changes("assign x = {P+1{a[P-1:0], g[0].b, c[i+:P-1], 2'b0}};"),
              ElementsAre("assign x = 0;"));
  EXPECT_THAT(changes("always @*\nif (P && a)\n  t(1);"), ElementsAre("if (P)"));
}

TEST(Mutants, LeaveAloneWhatOnlyChecksOrPrints) {
  EXPECT_THAT(changes(R"(initial begin x = 1; end
                         assert property (@(posedge c) a |-> b + 1) else $error("x = 1;");
                         always @(posedge c) if (a && b) $display("%d", a + 1); /* x = 1; */
                         always @(posedge c) l: assert (a < b) else n = n + 1;
                         assign unused_ok = &{a, b};)"),
              IsEmpty());
}

TEST(Mutants, AreFoundAfterWhatIsSteppedOver) {
  EXPECT_THAT(changes("import \"DPI-C\" function int next(int a);\n"
                      "class k; function m(); x = 1; endfunction endclass\n"
                      "always_comb unique case (s) inside [1:2]: begin : n\n"
                      "\\a+b  = t'(c - d);\n"
                      "end endcase\n"
                      "function automatic f(a);\nreturn a >= P;\nendfunction\n"
                      "sub u (.i(f(a) | b), .o(o));"),
              IsSupersetOf({"\\a+b = t'(c + d);", "return a > P;", "sub u (.i(b), .o(o));"}));
  EXPECT_THAT(changes("import \"DPI-C\" function int next();\nassign x = next() + y;"),
              ElementsAre("assign x = 0;"));
}

TEST(Mutants, KeepTheirIdsWhenOtherLinesChange) {
  const std::vector<Edit> before = find_edits(module_with("assign x = a;"));
  const std::vector<Edit> after = find_edits(module_with("\nassign x=a;\nassign x=a;"));
  ASSERT_EQ(after.size(), 2);
  EXPECT_EQ(after[0].mutant.id, before.at(0).mutant.id);
  EXPECT_NE(after[1].mutant.id, after[0].mutant.id);
  EXPECT_EQ(after[1].mutant.file, "/a b/m.sv");
  EXPECT_EQ(after[1].mutant.line, 4);
}

TEST(Planting, NestsSwitchesAndMovesNoLine) {
  const std::string text = module_with("always @* x = a +\n  1;");
  const std::vector<Edit> edits = find_edits(text);
  NumberedEdits numbered;
  for (const Edit& edit : edits) numbered.emplace(numbered.size() + 1, &edit);
  std::string planted = with_switches(text, numbered);
  EXPECT_THAT(switches_in(planted), ElementsAre(1, 2, 3));
  std::erase(planted, ' ');
  EXPECT_THAT(planted, testing::HasSubstr("beginif(!$c(\"presil_mutant(3)\"))x="
                                          "($c(\"presil_mutant(1)\")?(a-1):(a+\n"
                                          "($c(\"presil_mutant(2)\")?(0):(1))));end\n"));
}

}  // namespace
}  // namespace presil::mutate
