// Makes small changes to the RTL, one at a time, and fails unless the suite catches each one that
// equivalent_mutants.txt does not explain.
//   check_mutants fpga|vector SUITE [COUNT [FIRST]]
#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "models/boards/catalog.h"
#include "models/fpga/board_file/board.h"
#include "sim/rtl/build/builder.h"
#include "testbench/support/run.h"
#include "util/os/error.h"
#include "util/os/temporary_folder.h"

namespace presil {
namespace {

namespace fs = std::filesystem;

struct Mutant {
  fs::path file;  // below rtl/
  int line;
  std::size_t offset, length;
  std::string replacement;
  std::string name;  // the file and the changed line, which survive edits elsewhere
};

// A pattern's first group is replaced.
const std::vector<std::pair<std::regex, std::string>>& operators() {
  static const auto all = [] {
    const std::vector<std::pair<const char*, const char*>> rules{
        {" (\\+) ", "-"},  {" (-) ", "+"},      {" (&) ", "|"},        {" (\\|) ", "&"},
        {" (&&) ", "||"},  {" (\\^) ", "|"},    {" (==) ", "!="},      {" (!=) ", "=="},
        {" (<) ", "<="},   {" (>) ", ">="},     {" (>=) ", ">"},       {" (<<) ", ">>"},
        {" (>>) ", "<<"},  {"(!)[a-z(]", ""},   {"1'b(0)", "1"},       {"1'b(1)", "0"},
        {"= ('0);", "'1"}, {"(rst_ni & )", ""}, {"'d([0-9]+)", "next"}};
    std::vector<std::pair<std::regex, std::string>> compiled;
    compiled.reserve(rules.size());
    for (const auto& [pattern, replacement] : rules) compiled.emplace_back(pattern, replacement);
    return compiled;
  }();
  return all;
}

void add_mutants(const fs::path& file, const std::string& text, std::vector<Mutant>& all) {
  // Not the logic itself: comments, parameters and their checks, assertions, and loop bounds.
  static const std::regex skipped(R"(^\s*(//|parameter|localparam)|assert|\$fatal|gen_)");
  std::istringstream lines(text);
  std::size_t start = 0;
  int number = 1;
  for (std::string line; std::getline(lines, line); start += line.size() + 1, ++number) {
    if (std::regex_search(line, skipped)) continue;
    const std::string code = line.substr(0, line.find("  //"));
    const std::size_t loop_end = code.find("++)") == std::string::npos ? 0 : code.find("++)");
    for (const auto& [pattern, rule] : operators()) {
      for (std::sregex_iterator it(code.begin(), code.end(), pattern), end; it != end; ++it) {
        const std::size_t column = it->position(1);
        if (column < loop_end) continue;
        const std::string to = rule == "next" ? std::to_string(std::stoi(it->str(1)) + 1) : rule;
        std::string changed = std::string(code).replace(column, it->length(1), to);
        changed.erase(0, changed.find_first_not_of(' '));
        all.push_back({file, number, start + column, std::size_t(it->length(1)), to,
                       file.string() + ": " + changed});
      }
    }
  }
}

// In an order that is arbitrary but fixed, so that the first N are a fair sample.
std::vector<Mutant> all_mutants(const fs::path& root, bool vector) {
  std::vector<Mutant> all;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    const fs::path& path = entry.path();
    if (path.extension() != ".sv" || path.filename() == "fpga_map_pkg.sv") continue;
    if ((path.parent_path().filename() == "vector") != vector) continue;
    add_mutants(fs::relative(path, root), read_file(path), all);
  }
  std::ranges::sort(all, {}, [](const Mutant& m) {
    return std::pair(std::hash<std::string>()(m.name), m.offset);
  });
  return all;
}

enum class Fate { invalid, caught, survived };

using Forms = std::vector<std::pair<std::string, rtl::Form>>;

// The one that is likeliest to show the mutant comes first.
Forms forms_for(bool vector, const std::string& mutant) {
  const auto fpga = [](const std::string& board) {
    return rtl::form_of(fpga::parse_board(find_board(board)));
  };
  Forms forms = vector
                    ? Forms{{"mlu300", rtl::vector_form(false)}, {"mlu200", rtl::vector_form(true)}}
                    : Forms{{"fp16", fpga("v2")},
                            {"int8", fpga("v2-int8")},
                            {"narrow", fpga(test::source("testbench/rtl/narrow.toml"))}};
  if (mutant.find(vector ? "mlu200" : "int8") != std::string::npos) std::swap(forms[0], forms[1]);
  return forms;
}

Fate fate_of(const fs::path& work, const std::string& suite, const Forms& forms) {
  for (const auto& [name, form] : forms) {
    try {
      rtl::build({.sources = {work / "rtl"},
                  .output = work / ("rtl-" + name + ".so"),
                  .form = form,
                  .waves = false,
                  .quick = form.is_vector_unit()});
    } catch (const Error&) {
      return Fate::invalid;
    }
    const Output run = capture({{suite, "--gtest_fail_fast", "--gtest_filter=*Rtl.*/" + name},
                                {{"PRESIL_RTL_DESIGNS", work.string()}}});
    if (run.status != 0) return Fate::caught;
  }
  return Fate::survived;
}

int check(bool vector, const std::string& suite, int wanted, std::size_t first) {
  const fs::path root = test::source("rtl");
  const std::string explained = read_file(test::source("testbench/rtl/equivalent_mutants.txt"));
  const TemporaryFolder work;
  fs::copy(root, work.path / "rtl", fs::copy_options::recursive);
  if (fate_of(work.path, suite, forms_for(vector, "")) != Fate::survived)
    throw Error("the RTL fails as it is");
  const std::vector<Mutant> all = all_mutants(work.path / "rtl", vector);
  int caught = 0;
  int equivalent = 0;
  int missed = 0;
  for (std::size_t i = first; i < all.size() && caught + equivalent + missed < wanted; ++i) {
    const Mutant& mutant = all[i];
    const fs::path path = work.path / "rtl" / mutant.file;
    const std::string original = read_file(path);
    write_file(path,
               std::string(original).replace(mutant.offset, mutant.length, mutant.replacement));
    const Fate fate = fate_of(work.path, suite, forms_for(vector, mutant.name));
    write_file(path, original);
    if (fate == Fate::invalid) continue;
    const bool known = explained.find("\n" + mutant.name + "\n") != std::string::npos;
    ++(fate == Fate::caught ? caught : known ? equivalent : missed);
    fmt::print("{:3} {:<10} line {} of {}\n", i,
               fate == Fate::caught ? "caught"
               : known              ? "equivalent"
                                    : "MISSED",
               mutant.line, mutant.name);
    std::fflush(stdout);
  }
  fmt::print("{} of {} possible mutants: {} caught, {} equivalent, {} missed\n",
             caught + equivalent + missed, all.size(), caught, equivalent, missed);
  return missed == 0 && caught > 0 ? 0 : 1;
}

}  // namespace
}  // namespace presil

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  return presil::check(argv[1] == std::string_view("vector"), argv[2],
                       argc > 3 ? std::stoi(argv[3]) : 60, argc > 4 ? std::stoul(argv[4]) : 0);
}
