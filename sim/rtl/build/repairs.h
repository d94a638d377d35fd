// Gets a design past Verilator where FPGA tools accept more than it does. The user's files stay as
// they are: Verilator gets copies, in which every line keeps its number.
#pragma once

#include <set>

#include "sim/rtl/build/refusals.h"
#include "sim/rtl/build/sources.h"

namespace presil::rtl {

class Repairs {
 public:
  Repairs(PlainNames& names, std::vector<std::filesystem::path> sources)
      : names_(names), sources_(std::move(sources)) {}

  // Takes Verilator's output, and returns whether to try again.
  bool repair(const std::string& output);

  // For Verilator, besides the sources.
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
  // For the user.
  [[nodiscard]] const std::string& notes() const { return notes_; }

 private:
  bool allow_zero_times(const Refusal& refusal);
  bool read_as_verilog(const Refusal& refusal);
  bool allow_newer_lint_code(const Refusal& refusal);
  bool add_primitives(const Refusal& refusal);
  bool leave_out_translate_off();
  bool add_argument(const std::string& argument);

  PlainNames& names_;
  std::vector<std::filesystem::path> sources_;
  std::vector<std::string> arguments_;
  std::string notes_;
  std::set<std::filesystem::path> read_as_verilog_;
};

}  // namespace presil::rtl
