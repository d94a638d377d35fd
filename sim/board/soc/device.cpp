#include "sim/board/soc/device.h"

namespace presil::soc_board {
namespace {

// Xilinx's cores ask for 16.
constexpr int cycles_in_reset = 32;

// Looking at the state costs as much as some cycles, so it is done ever more rarely.
constexpr std::uint64_t min_cycles_before_look = 32;
constexpr std::uint64_t state_bytes_per_cycle = 32;
constexpr std::uint64_t never = ~std::uint64_t{0};

std::uint64_t seed_of(const DeviceEntry& entry, const Settings& settings) {
  return entry.starts_random ? std::max<std::uint64_t>(settings.seed, 1) : 0;
}

}  // namespace

Device::Device(const DeviceLayout& layout, const Description& board, const Settings& settings,
               const MemoryFor& memory_for)
    : layout_(layout),
      simulation_(*layout.plugin, seed_of(layout.entry, settings), board.period_ps()),
      values_(layout.pins.words()) {
  simulation_.configure(settings, {{"operation"}, {"cycle"}});
  const rtl::StallPlan stalls = rtl::stall_plan_of(settings);
  std::uint64_t port_number = layout.entry.address;
  for (const rtl::Bus& bus : layout.wiring.slaves) {
    slaves_.push_back(bus.protocol == rtl::Protocol::apb
                          ? rtl::make_apb_master(bus, values_)
                          : rtl::make_axi_master(bus, values_, stalls, ++port_number));
  }
  for (const rtl::Bus& bus : layout.wiring.masters) {
    masters_.emplace_back(bus, values_, memory_for(bus), board.memory_latency_cycles, stalls,
                          ++port_number);
  }
  for (const rtl::Pin& pin : layout.wiring.tied_high) {
    std::fill_n(&values_[pin.first_word], pin.words(), ~std::uint64_t{0});
  }
}

void Device::begin_operation(std::uint64_t number) { simulation_.choose_tracing(number); }

void Device::reset() {
  const auto drive_resets = [&](bool is_active) {
    for (const rtl::Wiring::Line& reset : layout_.wiring.resets) {
      values_[reset.pin.first_word] = is_active != reset.is_active_low ? 1 : 0;
    }
    values_[rtl::PinList::assertions_word] = is_active ? 0 : 1;
  };
  begin_operation(0);
  simulation_.note_reset();
  simulation_.guarded([&] { return name() + ", in reset"; },
                      [&] {
                        drive_resets(true);
                        for (int i = 0; i < cycles_in_reset; ++i)
                          simulation_.clock_uncounted(values_[0]);
                        for (const auto& slave : slaves_) slave->leave_reset();
                        for (rtl::MemoryPort& master : masters_) master.leave_reset();
                        drive_resets(false);
                      });
  const std::string* held = state();
  first_look_ = held != nullptr
                    ? std::max(min_cycles_before_look, held->size() / state_bytes_per_cycle)
                    : never;
  next_look_ = first_look_;
}

bool Device::is_line_high() const {
  return std::ranges::any_of(layout_.wiring.interrupts, [&](const rtl::Wiring::Line& line) {
    const std::uint64_t idle = line.is_active_low ? ~std::uint64_t{0} >> (64 - line.pin.bits) : 0;
    return values_[line.pin.first_word] != idle;
  });
}

void Device::step() {
  simulation_.guarded([&] { return name() + ", " + now(); }, [&] { step_unguarded(); });
}

void Device::step_unguarded() {
  simulation_.clock(values_[0]);
  bool is_active = false;
  for (const auto& slave : slaves_) is_active |= slave->step();
  for (rtl::MemoryPort& master : masters_) is_active |= master.step();
  interrupt.set_level(is_line_high());
  simulation_.count_cycle();
  if (is_active) {
    quiet_cycles_ = 0;
    next_look_ = first_look_;
  } else if (++quiet_cycles_ >= next_look_) {
    look_for_settling();
  }
}

void Device::look_for_settling() {
  if (quiet_cycles_ == next_look_) return simulation_.design().save_state(earlier_state_);
  is_settled_ = *state() == earlier_state_;
  next_look_ = quiet_cycles_ + std::max(quiet_cycles_ / 2, first_look_);
}

const std::string* Device::state() {
  if (!simulation_.design().shows_state()) return nullptr;
  simulation_.design().save_state(state_);
  return &state_;
}

void Device::wake(std::uint64_t cycle) {
  interrupt.may_be_pulse = false;
  if (std::exchange(is_settled_, false)) simulation_.skip(cycle - simulation_.cycle());
  quiet_cycles_ = 0;
  next_look_ = first_look_;
}

std::vector<std::string> Device::unfinished() const {
  std::vector<std::string> sentences;
  for (const rtl::MemoryPort& master : masters_) {
    if (std::string text = master.unfinished(); !text.empty())
      sentences.push_back("in " + name() + ", " + text);
  }
  return sentences;
}

}  // namespace presil::soc_board
