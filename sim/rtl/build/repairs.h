// Gets a design past Verilator where FPGA tools accept more than it does. The user's files stay as
// they are: Verilator gets copies, other options or another order.
#pragma once

#include <set>

#include "sim/rtl/build/builder.h"
#include "sim/rtl/build/refusals.h"
#include "sim/rtl/build/sources.h"

namespace presil::rtl {

class Repairs {
 public:
  Repairs(const BuildRequest& request, std::vector<std::filesystem::path> sources,
          PlainNames& names)
      : request_(request), sources_(std::move(sources)), names_(names) {}

  // For Verilator: the sources, and the options that the repairs need.
  std::vector<std::string> arguments();

  // Takes Verilator's output, and returns whether to try again.
  bool repair(const std::string& output);

  // For the user: what is left out.
  [[nodiscard]] const std::string& notes() const { return notes_; }

 private:
  static constexpr unsigned verilators_unroll_count = 64;

  // Each returns whether it has changed anything.
  bool allow_zero_times(const Refusal& refusal);
  bool allow_any_enum_value(const Refusal& refusal);
  bool allow_newer_lint_code(const Refusal& refusal);
  bool add_primitives(const Refusal& refusal);
  bool add_argument(const std::string& argument);
  bool find_include(const Refusal& refusal);
  bool declare_earlier(const Refusal& refusal);
  bool leave_out_included_file(const Refusal& refusal);
  bool leave_out_unneeded_files(const Refusal& refusal);
  bool unroll_further(const Refusal& refusal);
  bool leave_out_assertion(const Refusal& refusal);
  bool read_as_verilog(const Refusal& refusal);
  bool define_synthesis(const Refusal& refusal);
  bool leave_out_translate_off(const Refusal& refusal);

  const BuildRequest& request_;
  std::vector<std::filesystem::path> sources_;
  PlainNames& names_;
  std::vector<std::string> added_;
  unsigned unroll_count_ = verilators_unroll_count;
  std::set<std::pair<std::filesystem::path, std::filesystem::path>> moved_;  // one before the other
  std::set<std::filesystem::path> read_as_verilog_;
  std::string notes_;
};

}  // namespace presil::rtl
