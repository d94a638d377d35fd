// Functional coverage of random vector instructions. Each bin that the chip and the engine can
// reach is a row of the report's "coverage", named "GROUP: BIN".
#pragma once

#include <array>
#include <unordered_map>

#include "sim/mlu/random/random_calls.h"
#include "sim/session/reporter.h"

namespace presil::rtl {

// What the unit's ports were seen to meet.
enum class PortBin {
  offer_while_running,
  offers_back_to_back,
  offer_at_last_write,
  offer_after_last_write,
  offer_without_grant,
  offer_without_ready,
  reads_earlier_result,
  read_stalled,
  write_stalled,
  last_write_stalled,
  idle,
  reset_without_request,
  reset_while_reading,
  reset_while_writing,
  reset_with_waiting_instructions,
  reset_with_grant,
  reset_without_grant,
  count,
};

class VectorCoverage {
 public:
  VectorCoverage(const RandomCalls& calls, Reporter& reporter);

  void hit(const Call& call);
  // Only on RTL.
  void hit(PortBin bin) { ++*port_bins_.at(static_cast<std::size_t>(bin)); }

 private:
  Reporter::Counter& declare(std::string_view group, std::string_view bin);

  Reporter& reporter_;
  std::unordered_map<const mlu::Builtin*, Reporter::Counter*> operations_;
  std::array<Reporter::Counter*, static_cast<std::size_t>(PortBin::count)> port_bins_{};
  Reporter::Counter unreported_{0};  // stands for each bin in a run without digests
};

}  // namespace presil::rtl
