#include "sim/mlu/random/coverage.h"

#include <fmt/core.h>

namespace presil::rtl {
namespace {

// Indexed by PortBin.
constexpr auto port_bins = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"vector offers", "while an instruction runs"},
    {"vector offers", "back to back"},
    {"vector offers", "in the cycle of a last write"},
    {"vector offers", "in the cycle after a last write"},
    {"vector offers", "taken without a grant"},
    {"vector offers", "waiting for op_ready_o"},
    {"vector offers", "reading what a running instruction writes"},
    {"vector stalls", "a read"},
    {"vector stalls", "a write"},
    {"vector stalls", "a last write"},
    {"vector offers", "none, with the unit idle"},
    {"vector resets", "with no request on the pins"},
    {"vector resets", "while reading"},
    {"vector resets", "while writing"},
    {"vector resets", "with another instruction waiting"},
    {"vector resets", "with the grant high"},
    {"vector resets", "with the grant low"},
});
static_assert(port_bins.size() == static_cast<std::size_t>(PortBin::count));

}  // namespace

VectorCoverage::VectorCoverage(const RandomCalls& calls, Reporter& reporter) : reporter_(reporter) {
  for (const mlu::Builtin* builtin : calls.builtins()) {
    operations_[builtin] = &declare("vector operations", kind_of(*builtin));
  }
  if (reporter.settings().engine == EngineKind::model) return;
  for (std::size_t i = 0; i < port_bins.size(); ++i) {
    port_bins_.at(i) = &declare(port_bins.at(i).first, port_bins.at(i).second);
  }
}

Reporter::Counter& VectorCoverage::declare(std::string_view group, std::string_view bin) {
  if (!reporter_.settings().digests) return unreported_;
  return reporter_.counter("coverage", fmt::format("{}: {}", group, bin), "hits");
}

void VectorCoverage::hit(const Call& call) { ++*operations_.at(call.builtin); }

}  // namespace presil::rtl
