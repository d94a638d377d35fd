// The life of one instance of a design, whatever its ports: its reset, its count of cycles, its
// stop after a finding, its waves and coverage, and its final blocks. Those run when the object is
// destroyed, or else when the process exits.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/base/finding.h"
#include "sim/rtl/adapter/pin_digest.h"
#include "sim/rtl/plugin/design.h"
#include "sim/rtl/waves/tap.h"

namespace presil::rtl {

class Simulation {
 public:
  static constexpr int reset_cycles = 16;

  Simulation(const Plugin& plugin, std::uint64_t seed, std::uint64_t period_ps,
             bool starts_random = true);
  ~Simulation();

  // Sets up the digests, coverage and waves that the run asks for. Call it before the first cycle.
  // The labels must include "operation" and "cycle", which this class sets. Throws Error.
  void configure(const Settings& settings, const std::vector<WaveTap::Label>& labels);

  // Call before each use of the design. It is traced from here on if it is `wanted` and --waves-ops
  // has the operation. Returns the tap while it is traced, for the other labels.
  WaveTap* choose_tracing(std::uint64_t operation, bool wanted = true) {
    return tap_ ? switch_tracing(operation, wanted) : nullptr;
  }

  // Runs an action that clocks the design. If that throws FinalFinding, the design is stopped for
  // good, its files are completed, and the finding goes on with `context()` before its message.
  template <typename Context, typename Action>
  auto guarded(Context context, Action action) {
    try {
      return action();
    } catch (FinalFinding& thrown) {
      stop_with(std::move(thrown.finding), context());
    }
  }
  // The same for a finding of the caller's.
  [[noreturn]] void stop_with(Finding finding, const std::string& context);
  [[nodiscard]] bool stopped() const { return stopped_; }

  // One clock cycle. Outside an operation, waves show its number as 0. Throws FinalFinding if the
  // design stops itself.
  template <typename AnyPins>
  void clock(AnyPins& pins, bool in_operation = true) {
    show_cycle(in_operation);
    if (const char* why = design_.cycle(pins)) throw_stop(why);
  }

  // In the place of clock(), for a design with several frequencies: show_cycle() at the start of
  // each cycle, and then its edges. OwnPorts describes them.
  void show_cycle(bool in_operation = true) {
    if (tracing_) [[unlikely]] {
      tap_->set(cycle_label_, in_operation && shown_origin_ ? cycle_ - *shown_origin_ : 0);
    }
  }
  void edge(std::uint64_t& pins, std::uint64_t time_ps, bool samples) {
    if (const char* why = design_.edge(pins, time_ps, samples)) throw_stop(why);
  }

  // One that belongs to no operation, and leaves cycle() as it is.
  template <typename AnyPins>
  void clock_uncounted(AnyPins& pins) {
    clock(pins, false);
    leave_cycle_uncounted();
  }
  void leave_cycle_uncounted() { ++earlier_cycles_; }

  template <typename AnyPins>
  void reset(AnyPins& pins, int cycles) {
    was_reset_ = true;
    pins.rst_ni = 0;
    for (int i = 0; i < cycles; ++i) clock_uncounted(pins);
    pins.rst_ni = 1;
  }
  // For a design whose caller drives its resets.
  void note_reset() { was_reset_ = true; }
  // Time passes for a design that has settled.
  void skip(std::uint64_t cycles) {
    design_.skip(cycles);
    cycle_ += cycles;
  }
  Design& design() { return design_; }
  [[nodiscard]] bool was_reset() const { return was_reset_; }

  // The caller counts a cycle once it has checked the pins, so that a finding names the right one.
  void count_cycle() { ++cycle_; }
  void restart_count();
  [[nodiscard]] std::uint64_t cycle() const { return cycle_; }
  // A cycle of this count, with the time at its end as waves show it: "cycle 104 (1520 ns)". Its
  // number is counted from `origin`.
  [[nodiscard]] std::string when(std::uint64_t cycle, std::uint64_t origin = 0) const;
  [[nodiscard]] std::string time_of(std::uint64_t cycle) const;
  // Waves count cycles from that one, or else show 0.
  void show_cycles_from(std::optional<std::uint64_t> origin) { shown_origin_ = origin; }

  // Call after each operation, so that little is lost if the process is killed.
  void checkpoint();

  // Runs the final blocks, unless the design has stopped or never ran, and completes its files.
  void end();

  // 0 unless digests are kept.
  std::uint64_t digest_value() { return keeps_digests ? digest.value() : 0; }

  bool keeps_digests = false;
  PinDigest digest;
  std::string coverage_folder;  // where to keep a file of counts; empty for nowhere
  // Takes the finding of a final block. At first that goes straight to the run's Reporter.
  std::function<void(const Finding&)> report_at_end;

 private:
  static Finding stop_of_design(const char* why);
  [[noreturn]] static void throw_stop(const char* why);
  WaveTap* switch_tracing(std::uint64_t operation, bool wanted);
  void stop();

  Design design_;
  std::uint64_t period_ps_;
  std::uint64_t earlier_cycles_ = 0;  // since the design was made
  std::uint64_t cycle_ = 0;
  std::optional<std::uint64_t> shown_origin_ = 0;
  std::uint64_t checkpoints_ = 0;
  std::unique_ptr<WaveTap> tap_;
  std::size_t operation_label_ = 0;
  std::size_t cycle_label_ = 0;
  bool tracing_ = false;
  bool was_reset_ = false;
  bool stopped_ = false;
};

}  // namespace presil::rtl
