// The sequencer issues one slot a cycle: slot 0 takes each input's first beat, and every later one
// is a step of the lanes. It can wait only where a burst begins, for read data or for a free
// place in the write buffer. So slot i is issued in cycle i + delay, and delay changes only between
// bursts.
#include "models/fpga/timing.h"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

namespace presil::fpga {
namespace {

using Cycle = std::int64_t;
using Slot = std::int64_t;

// Register stages of the RTL.
constexpr Cycle command_to_address = 6;
constexpr Cycle release_to_address = 2;
constexpr Cycle beat_to_step = 1;
constexpr Cycle response_to_step = 1;
constexpr Cycle response_to_interrupt = 35;  // mostly the scale's divider
constexpr Cycle empty_operation = 39;

constexpr Cycle step_to_write(const Function& function) {
  if (function.mode == Mode::add_int8) return 9;
  if (function.mode == Mode::int8_sigmoid) return 12;
  constexpr std::array<Cycle, 5> activation{0, 2, 7, 7, 9};
  return (function.mode == Mode::add_fp16 ? 9 : 7) +
         activation[static_cast<std::size_t>(function.activation)];
}

constexpr Slot never = std::numeric_limits<Slot>::max();

// One operand's bursts. Each holds a place in the operand's buffer until it is released.
struct Stream {
  std::int64_t beats = 0;
  std::int64_t skipped = 0;  // beats of the first burst that lie before the operand
  int slot_shift = 0;        // log2 of the slots that a beat lasts
  std::int64_t current = 0;  // the burst that the sequencer is in
  std::int64_t requested = 0;
  Slot last_slot = never;  // of the current burst
  std::array<Cycle, max_bursts_in_flight> released{};
  std::array<Cycle, max_bursts_in_flight> arrival{};
};

class Recurrence {
 public:
  Recurrence(const Operation& operation, const DmaShape& dma, std::uint32_t latency)
      : burst_(dma.burst_beats),
        places_(dma.bursts_in_flight),
        latency_(latency),
        pipeline_(step_to_write(operation.function)),
        reads_(operation.inputs().size()) {
    const std::uint64_t beat_bytes = dma.bus_bits / 8;
    const auto set_up = [&](Stream& stream, const Operand& operand, const Operand& other) {
      const std::uint64_t first = operand.address / beat_bytes;
      const std::uint64_t last = (operand.address + operand.extent() - 1) / beat_bytes;
      stream.beats = static_cast<std::int64_t>(last - first + 1);
      stream.skipped = static_cast<std::int64_t>(first) % burst_;
      stream.slot_shift = operand.element_bytes < other.element_bytes ? 1 : 0;
    };
    for (std::size_t i = 0; i < reads_.size(); ++i)
      set_up(reads_[i], operation.inputs()[i], operation.output);
    set_up(write_, operation.output, operation.inputs()[0]);
    round_slots_ = burst_ << std::max(reads_[0].slot_shift, write_.slot_shift);
  }

  Cycle run() {
    for (Stream& read : reads_) begin_read(read, 0);
    find_last_slot(write_, 1);
    Slot checkpoint = write_.beats > 8 * burst_ ? round_slots_ : never;
    while (write_.last_slot != never) {
      Slot slot = write_.last_slot;
      for (const Stream& read : reads_) slot = std::min(slot, read.last_slot);
      if (slot > checkpoint) {
        const bool skipped = skip_repeats(checkpoint);
        checkpoint = skipped ? never : checkpoint + round_slots_;
        continue;
      }
      const Cycle now = slot + delay_;
      for (Stream& read : reads_) {
        if (read.last_slot == slot) read.released[place(read.current++)] = now;
      }
      for (Stream& read : reads_) {
        if (read.last_slot == slot) begin_read(read, slot + 1);
      }
      if (write_.last_slot == slot) end_write(slot, now);
    }
    return write_free_ - 1 + latency_ + response_to_interrupt + skipped_cycles_;
  }

 private:
  [[nodiscard]] std::size_t place(std::int64_t burst) const { return burst & (places_ - 1); }

  [[nodiscard]] std::int64_t first_beat(const Stream& stream, std::int64_t burst) const {
    return std::clamp<std::int64_t>(burst * burst_ - stream.skipped, 0, stream.beats);
  }

  [[nodiscard]] std::int64_t length(const Stream& stream, std::int64_t burst) const {
    return first_beat(stream, burst + 1) - first_beat(stream, burst);
  }

  // A read's beats are taken one slot ahead of a write's, to be realigned.
  void find_last_slot(Stream& stream, int lag) const {
    const std::int64_t last_beat = first_beat(stream, stream.current + 1) - 1;
    stream.last_slot =
        length(stream, stream.current) == 0 ? never : (last_beat + lag) << stream.slot_shift;
  }

  // The inputs take turns on the one read channel.
  void request_next() {
    Stream& read = reads_[turn_];
    if (++turn_ == std::ssize(reads_)) turn_ = 0;
    const std::int64_t beats = length(read, read.requested);
    if (beats == 0) return;
    const std::size_t at = place(read.requested++);
    const Cycle address = std::max(address_free_, read.released[at] + release_to_address);
    address_free_ = address + 1;
    read.arrival[at] = std::max(read_free_, address + latency_);
    read_free_ = read.arrival[at] + beats;
  }

  void begin_read(Stream& read, Slot slot) {
    find_last_slot(read, 0);
    if (read.last_slot == never) return;
    while (read.requested <= read.current) request_next();
    delay_ = std::max(delay_, read.arrival[place(read.current)] + beat_to_step - slot);
  }

  // A burst is written once it is whole, and keeps its place until its response.
  void end_write(Slot slot, Cycle now) {
    write_free_ = std::max(write_free_, now + pipeline_) + length(write_, write_.current);
    write_.released[place(write_.current++)] = write_free_ - 1 + latency_;
    find_last_slot(write_, 1);
    const Cycle place_free = write_.released[place(write_.current)] + response_to_step;
    delay_ = std::max(delay_, place_free - (slot + 1));
  }

  // Everything that decides the future, as seen from cycle `now`.
  void describe(Cycle now, std::vector<Cycle>& state) const {
    state.assign({address_free_ - now, read_free_ - now, write_free_ - now, turn_});
    const auto add_places = [&](const Stream& stream) {
      for (std::int64_t i = 0; i < places_; ++i) {
        state.push_back(stream.released[place(stream.current + i)] - now);
      }
    };
    add_places(write_);
    for (const Stream& read : reads_) {
      add_places(read);
      state.push_back(read.requested - read.current);
      for (std::int64_t burst = read.current + 1; burst < read.requested; ++burst) {
        state.push_back(read.arrival[place(burst)] - now);
      }
    }
  }

  // Brent's cycle detection. Once a state repeats, whole periods are cut from the operation.
  bool skip_repeats(Slot slot) {
    if (write_.current <= places_) return false;
    const Cycle now = slot + delay_;
    describe(now, state_);
    if (state_ != saved_state_) {
      if (slot - saved_slot_ >= search_rounds_ * round_slots_) {
        if (!saved_state_.empty()) search_rounds_ *= 2;
        saved_state_.swap(state_);
        saved_slot_ = slot;
        saved_cycle_ = now;
      }
      return false;
    }
    const Slot period = slot - saved_slot_;
    const Slot spare = (write_.beats << write_.slot_shift) - slot - 4 * round_slots_;
    const std::int64_t periods = std::max<Slot>(spare, 0) / period;
    for (Stream& read : reads_) read.beats -= (periods * period) >> read.slot_shift;
    write_.beats -= (periods * period) >> write_.slot_shift;
    skipped_cycles_ = periods * (now - saved_cycle_);
    return true;
  }

  std::int64_t burst_, places_;
  Cycle latency_, pipeline_;
  Slot round_slots_ = 0;  // after which the pattern of bursts repeats

  PerOperand<Stream> reads_;
  Stream write_;
  int turn_ = 0;
  Cycle delay_ = 0;
  Cycle address_free_ = command_to_address;
  Cycle read_free_ = 0;
  Cycle write_free_ = 0;

  std::vector<Cycle> state_, saved_state_;
  Slot saved_slot_ = 0;
  Cycle saved_cycle_ = 0;
  std::int64_t search_rounds_ = 1;
  Cycle skipped_cycles_ = 0;
};

}  // namespace

std::uint64_t cycles_of(const Operation& operation, const Params& params, std::uint32_t latency) {
  if (operation.output.extent() == 0) return empty_operation;
  return Recurrence(operation, params.dma, latency).run();
}

}  // namespace presil::fpga
