// The accelerator as a user makes it: from a board's name or file, with findings as SystemC
// reports.
#include <fmt/core.h>

#include <set>

#include "models/boards/catalog.h"
#include "models/fpga/accelerator.h"
#include "models/fpga/accelerator_setup.h"
#include "models/fpga/board_file/board.h"
#include "models/fpga/model_core.h"
#include "util/os/error.h"

namespace presil::fpga {
namespace {

// Everything is an SC_WARNING, since SystemC's default for an error ends the simulation.
class ReportListener final : public Listener {
 public:
  explicit ReportListener(const Accelerator* module) : module_(module) {}

  void on_start(const Operation& /*operation*/) override {}
  void on_finish(const Operation& /*operation*/, std::uint64_t /*cycles*/,
                 bool /*bus_error*/) override {}

  void on_finding(Finding finding, std::uint64_t /*operation*/) override {
    const bool is_repeated_warning =
        finding.severity == Severity::warning && !warned_rules_.insert(finding.rule).second;
    if (is_repeated_warning) return;
    if (!finding.fix.empty()) finding.message += "; " + finding.fix;
    report(name_of(finding.kind), finding.message);
  }

  void on_exception(std::exception_ptr exception) override {
    try {
      std::rethrow_exception(exception);
    } catch (const std::exception& error) {
      report("failure", error.what());
    }
  }

 private:
  void report(std::string_view kind, std::string_view message) const {
    SC_REPORT_WARNING(fmt::format("presil/{}", kind).c_str(),
                      fmt::format("{}: {}", module_->name(), message).c_str());
  }

  const Accelerator* module_;
  std::set<std::string> warned_rules_;
};

Params params_of(const std::string& board) {
  try {
    const BoardSource source = find_board(board);
    if (BoardFile(source).family() != "fpga") throw Error("'{}' is not an FPGA board", board);
    return parse_board(source);
  } catch (const Error& error) {
    SC_REPORT_ERROR("presil/board", error.what());
    throw;  // for a handler that returns, as there is no module without a board
  }
}

AcceleratorSetup setup_of(const std::string& board, const Accelerator* module) {
  const Params params = params_of(board);
  return {params, std::make_unique<ModelCore>(params), std::make_shared<ReportListener>(module)};
}

}  // namespace

Accelerator::Accelerator(const sc_core::sc_module_name& name, const std::string& board)
    : Accelerator(name, setup_of(board, this)) {}

}  // namespace presil::fpga
