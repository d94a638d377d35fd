// The devices of a board of the family "soc", and its time. They are clocked whenever simulated
// time passes, and only the caller makes it pass.
#pragma once

#include <bit>
#include <set>

#include "sim/board/soc/platform/recorder.h"

namespace presil::soc_board {

// Each method that passes time may throw FinalFinding.
class Platform {
 public:
  // The layout must outlive it. Throws Error.
  Platform(const Layout& layout, Reporter& reporter, Surroundings surroundings);
  Platform(const Platform&) = delete;
  Platform& operator=(const Platform&) = delete;

  // Call it first.
  void reset();
  // Call it last.
  void finish();

  [[nodiscard]] std::size_t device_count() const { return devices_.size(); }
  [[nodiscard]] Device& device(std::size_t index) const { return *devices_[index]; }
  // Null unless the run wants events.
  Recorder* recorder() { return recorder_ ? &*recorder_ : nullptr; }

  // ---- Time.

  [[nodiscard]] std::uint64_t cycle() const {
    return running_ != nullptr ? running_->cycle() : cycle_;
  }
  [[nodiscard]] std::uint64_t cycles_in(std::uint64_t ns) const;
  [[nodiscard]] std::uint64_t ns_of(std::uint64_t cycles) const;
  [[nodiscard]] bool is_settled() const { return awake_.empty(); }

  // Clocks the devices for that many cycles, or until all have settled, or until `done()`. That is
  // asked at least whenever an access ends, an interrupt line changes, or pause() has been called.
  template <typename Done>
  void run(std::uint64_t cycles, Done done) {
    for (const std::uint64_t end = cycle_ + cycles; cycle_ < end && !awake_.empty();) {
      advance(end - cycle_);
      if (done()) break;
    }
  }
  void pause();
  // Time passes for devices that have all settled.
  void skip_to(std::uint64_t cycle) { cycle_ = std::max(cycle_, cycle); }

  // ---- The CPU.

  // Operations count from 1.
  void begin_operation(std::size_t device);
  [[nodiscard]] std::uint64_t operation() const { return operation_; }

  // How many of that many bytes at that offset go in the next beat: the most that is aligned.
  static std::size_t beat_bytes(const SlavePort& port, std::uint64_t offset, std::size_t bytes) {
    return std::size_t{1} << std::countr_zero(offset | port.data_bytes | std::bit_floor(bytes));
  }
  // Lasts until the device has answered.
  void access(std::size_t device, const Access& access);

  // Grows with each burst of a master, and each interrupt.
  [[nodiscard]] std::uint64_t work() const;
  // Brings the report's counts up to date.
  void publish_counts();

 private:
  struct MasterRow {
    const rtl::MasterCounts& counts;
    Reporter::Counter& bytes_read;
    Reporter::Counter& bytes_written;
    Reporter::Counter& busy_cycles;
    Reporter::Counter& stall_cycles;
    Reporter::Counter& bandwidth;
  };

  void add_device(const DeviceLayout& layout);
  void advance(std::uint64_t max_cycles);
  std::uint64_t run_device(std::size_t index, std::uint64_t cycles);
  void note_changes();
  void check_writes_have_arrived(std::size_t device);
  void wake(std::size_t device);
  [[nodiscard]] Finding no_answer(std::size_t device, const Access& access,
                                  const rtl::CpuPort& port) const;
  void check_answer(std::size_t device, const Access& access, const rtl::CpuPort& port);
  [[nodiscard]] std::string describe(std::size_t device, const Access& access) const;

  const Layout& layout_;
  Reporter& reporter_;
  Surroundings surroundings_;
  std::uint64_t period_ps_;
  std::optional<Recorder> recorder_;
  Recorder::Devices devices_;
  std::vector<MasterRow> rows_;

  std::uint64_t cycle_ = 0;
  std::vector<std::size_t> awake_;  // in order
  const Device* running_ = nullptr;
  std::vector<bool> lines_;
  std::uint64_t interrupts_ = 0;
  std::uint64_t operation_ = 0;
  std::set<std::pair<std::size_t, std::string>> warned_signals_;  // or ports, with their devices
};

}  // namespace presil::soc_board
