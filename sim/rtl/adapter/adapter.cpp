#include "sim/rtl/adapter/adapter.h"

namespace presil::rtl {
namespace {

// Looking at the state costs as much as some cycles, so it is done ever more rarely.
constexpr std::uint64_t min_cycles_before_look = 32;
constexpr std::uint64_t state_bytes_per_cycle = 32;
constexpr std::uint64_t never = ~std::uint64_t{0};

}  // namespace

Adapter::Adapter(const Setup& setup, const Settings& settings)
    : name_(setup.name),
      pins_(setup.pins),
      wiring_(setup.wiring),
      simulation_(setup.plugin, setup.seed, setup.period_ps),
      values_(setup.pins.words()),
      port_digest_(wiring_, values_),
      stalls_(stall_plan_of(settings)) {
  simulation_.configure(settings, {{"operation"}, {"cycle"}});
  std::uint64_t port_number = setup.stall_key;
  for (const Bus& bus : wiring_.slaves) {
    slaves_.push_back(bus.protocol == Protocol::apb
                          ? make_apb_master(bus, values_)
                          : make_axi_master(bus, values_, stalls_, ++port_number));
  }
  for (const Bus& bus : wiring_.masters) {
    masters_.emplace_back(bus, values_, setup.memory_for(bus), setup.memory_latency_cycles, stalls_,
                          ++port_number);
  }
  for (const Pin& pin : wiring_.tied_high) {
    std::fill_n(&values_[pin.first_word], pin.words(), ~std::uint64_t{0});
  }
}

void Adapter::begin_operation(std::uint64_t number, std::uint64_t cycle) {
  simulation_.choose_tracing(number);
  simulation_.digest.restart();
  operation_ = number;
  operation_start_ = cycle;
}

void Adapter::restart_stalls(std::uint64_t key) {
  for (const auto& slave : slaves_) slave->restart_stalls(stalls_, ++key);
  for (MemoryPort& master : masters_) master.restart_stalls(stalls_, ++key);
}

void Adapter::stop(Finding finding) {
  simulation_.stop_with(std::move(finding), describe_moment());
}

void Adapter::reset(int cycles) {
  const auto drive_resets = [&](bool is_active) {
    for (const Wiring::Line& reset : wiring_.resets) {
      values_[reset.pin.first_word] = is_active != reset.is_active_low ? 1 : 0;
    }
    values_[PinList::assertions_word] = is_active ? 0 : 1;
  };
  begin_operation(operation_, cycle());
  wake(cycle());
  simulation_.note_reset();
  simulation_.guarded([&] { return name_ + ", in reset"; },
                      [&] {
                        drive_resets(true);
                        for (MemoryPort& master : masters_) master.enter_reset();
                        for (int i = 0; i < cycles; ++i) simulation_.clock_uncounted(values_[0]);
                        // Outputs are sampled before the edge, so one cycle shows nothing of a
                        // reset.
                        if (cycles == 1) forget_outputs();
                        for (const auto& slave : slaves_) slave->leave_reset();
                        for (MemoryPort& master : masters_) master.leave_reset();
                        drive_resets(false);
                      });
  const std::string* held = state();
  first_look_ = held != nullptr
                    ? std::max(min_cycles_before_look, held->size() / state_bytes_per_cycle)
                    : never;
  next_look_ = first_look_;
}

void Adapter::forget_outputs() {
  for (const Pin& pin : pins_.all()) {
    if (!pin.is_input) std::fill_n(&values_[pin.first_word], pin.words(), 0);
  }
}

bool Adapter::sample_line() const {
  return std::ranges::any_of(wiring_.interrupts, [&](const Wiring::Line& line) {
    const std::uint64_t idle = line.is_active_low ? ~std::uint64_t{0} >> (64 - line.pin.bits) : 0;
    return values_[line.pin.first_word] != idle;
  });
}

std::uint64_t Adapter::run(std::uint64_t cycles) {
  const std::uint64_t first = simulation_.cycle();
  must_pause_ = false;
  simulation_.guarded(std::ref(describe_moment), [&] {
    while (!must_pause_ && simulation_.cycle() - first < cycles) step();
  });
  return simulation_.cycle() - first;
}

void Adapter::step() {
  simulation_.clock(values_[0]);
  const bool level = sample_line();
  if (simulation_.keeps_digests) {
    port_digest_.add_cycle(simulation_.digest, simulation_.cycle() - operation_start_, level);
  }
  must_pause_ |= std::exchange(is_line_high_, level) != level;
  bool is_active = false;
  for (const auto& slave : slaves_) {
    if (!slave->step()) continue;
    is_active = true;
    must_pause_ |= !slave->is_busy();
  }
  for (MemoryPort& master : masters_) is_active |= master.step();
  simulation_.count_cycle();
  if (is_active) {
    quiet_cycles_ = 0;
    next_look_ = first_look_;
  } else if (++quiet_cycles_ >= next_look_) {
    look_for_settling();
  }
}

void Adapter::look_for_settling() {
  if (quiet_cycles_ == next_look_) return simulation_.design().save_state(earlier_state_);
  is_settled_ = *state() == earlier_state_;
  must_pause_ |= is_settled_;
  next_look_ = quiet_cycles_ + std::max(quiet_cycles_ / 2, first_look_);
}

const std::string* Adapter::state() {
  if (!simulation_.design().shows_state()) return nullptr;
  simulation_.design().save_state(state_);
  return &state_;
}

void Adapter::wake(std::uint64_t cycle) {
  if (std::exchange(is_settled_, false)) simulation_.skip(cycle - simulation_.cycle());
  quiet_cycles_ = 0;
  next_look_ = first_look_;
}

void Adapter::set_memory_latency(std::uint32_t cycles) {
  for (MemoryPort& master : masters_) master.set_latency(cycles);
}

std::vector<std::string> Adapter::unfinished() const {
  std::vector<std::string> sentences;
  for (const MemoryPort& master : masters_) {
    if (std::string text = master.unfinished(); !text.empty())
      sentences.push_back("in " + name_ + ", " + text);
  }
  return sentences;
}

}  // namespace presil::rtl
