// Gives streams of instructions to a vector unit, in lockstep with the model. It offers each at a
// time of its own choosing, leaves the unit idle now and then, and resets it in the middle of work.
#pragma once

#include <span>

#include "sim/mlu/random/coverage.h"
#include "sim/mlu/rtl/lockstep.h"

namespace presil::rtl {

class StreamDriver {
 public:
  // Throws Error.
  StreamDriver(RandomCalls& calls, VectorCoverage& coverage, Reporter& reporter);

  // The stalls, the offers' times and the reset follow from the seed and that number alone.
  void begin_operation(std::uint64_t number);

  // The two that follow throw FinalFinding.
  // Resets the unit many times, while it works on other instructions that may overwrite any of
  // NRAM.
  void check_resets();
  // Reports each instruction that the model does not agree with. Returns the cycles.
  std::uint64_t run(std::span<const Call> calls);

  // The digest of the pins in the latest run.
  std::uint64_t pin_digest() { return harness_.simulation.digest_value(); }

 private:
  enum class Pace { back_to_back, with_gaps, around_last_writes, count };

  void start(std::span<const Call> calls, Pace pace);
  void aim_at_oldest();
  [[nodiscard]] bool wants_to_offer();
  void step();
  void time_the_pipeline();
  void note_coverage(const VectorHarness::Result& before);
  void check_oldest(std::size_t index);
  void reset_in_mid_work();
  void stay_idle(std::uint64_t cycles);
  [[nodiscard]] std::string title_of(std::size_t instruction) const;
  template <typename Action>
  void guarded(Action action);

  RandomCalls& calls_;
  VectorCoverage& coverage_;
  Reporter& reporter_;
  VectorHarness harness_;
  Lockstep lockstep_;
  Random random_;
  std::uint64_t operation_ = 0;

  // Of the stream that runs.
  std::string_view phase_;  // for findings
  std::span<const Call> stream_;
  std::vector<Instruction> instructions_;
  VectorHarness::Work work_;
  VectorHarness::Result result_;
  Pace pace_ = Pace::back_to_back;
  std::uint64_t next_offer_ = 0;  // the earliest cycle
  bool is_offering_ = false;      // it has not been taken yet
  bool has_just_taken_ = false;
  bool has_just_ended_ = false;
  // For offers around a last write, in granted cycles.
  std::optional<std::uint64_t> cycles_since_read_;
  std::optional<std::uint64_t> cycles_to_drain_;  // from a last read to its instruction's end
  std::uint64_t lead_cycles_ = 0;
};

}  // namespace presil::rtl
