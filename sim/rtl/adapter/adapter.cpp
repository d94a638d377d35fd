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
      simulation_(setup.plugin, settings.seed, setup.period_ps, setup.starts_random),
      values_(setup.pins.words()),
      ports_(wiring_, values_, is_line_high_, setup.memory_for, settings, setup.port_prefix),
      port_digest_(wiring_, values_) {
  ports_.restart_stalls(setup.stall_key);
  if (!setup.clock_rates.empty()) {
    domains_.emplace(clocks_of(wiring_, setup.clock_rates, setup.period_ps), wiring_, ports_,
                     simulation_, values_);
    common_period_ = domains_->common_period();
  }
  set_memory_latency(setup.memory_latency_cycles);
  simulation_.configure(settings, {{"operation"}, {"cycle"}});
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
  const auto hold_in_reset = [&] {
    drive_resets(true);
    ports_.enter_reset();
    clock_in_reset(cycles);
    // Outputs are sampled before the edge, so one cycle shows nothing of a reset.
    if (cycles == 1) forget_outputs();
    ports_.leave_reset();
    drive_resets(false);
  };
  simulation_.guarded([&] { return name_ + ", in reset"; }, hold_in_reset);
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

void Adapter::clock_in_reset(std::uint64_t cycles) {
  if (!domains_) {
    for (; cycles != 0; --cycles) simulation_.clock_uncounted(values_[0]);
    return;
  }
  for (cycles = domains_->board_cycles_for_each(cycles); cycles != 0; --cycles) {
    domains_->step_in_reset();
    simulation_.leave_cycle_uncounted();
  }
}

[[gnu::always_inline]] inline Ports::Step Adapter::step_one_clock() {
  simulation_.clock(values_[0]);
  Ports::Step step{.is_line_high = ports_.sample_line()};
  if (simulation_.keeps_digests) {
    port_digest_.add_cycle(simulation_.digest, cycle() - operation_start_, step.is_line_high);
  }
  ports_.step(step);
  return step;
}

[[gnu::always_inline]] inline void Adapter::end_cycle(const Ports::Step& step) {
  simulation_.count_cycle();
  const bool has_line_changed =
      std::exchange(is_line_high_, step.is_line_high) != step.is_line_high;
  if (has_line_changed || step.has_ended_access) must_pause_ = true;
  if (step.is_active) {
    quiet_cycles_ = 0;
    next_look_ = first_look_;
    return;
  }
  // A line that changes within each period of the clocks shows a design that has not settled.
  if (has_line_changed && quiet_cycles_ >= next_look_) next_look_ = quiet_cycles_ + first_look_;
  if (++quiet_cycles_ >= next_look_) look_for_settling();
}

std::uint64_t Adapter::run(std::uint64_t cycles) {
  const std::uint64_t first = cycle();
  must_pause_ = false;
  const auto goes_on = [&] { return !must_pause_ && cycle() - first < cycles; };
  simulation_.guarded(std::ref(describe_moment), [&] {
    if (domains_) {
      while (goes_on()) end_cycle(domains_->step(cycle() - operation_start_));
    } else {
      while (goes_on()) end_cycle(step_one_clock());
    }
  });
  return cycle() - first;
}

// If the state comes back after a period of the clocks, with the ports quiet, it always will.
void Adapter::look_for_settling() {
  if (quiet_cycles_ == next_look_) return simulation_.design().save_state(earlier_state_);
  if (quiet_cycles_ - next_look_ < common_period_) return;
  is_settled_ = *state() == earlier_state_;
  must_pause_ |= is_settled_;
  next_look_ = quiet_cycles_ + std::max(quiet_cycles_ / 2, first_look_);
}

// Only whole periods of the clocks leave the design as it was, so it is clocked through the rest.
void Adapter::skip(std::uint64_t cycles) {
  const std::uint64_t rest = cycles % common_period_;
  simulation_.skip(cycles - rest);
  if (!domains_) return;
  domains_->skip(cycles - rest);
  for (std::uint64_t i = 0; i < rest; ++i) {
    domains_->step(cycle() - operation_start_);
    simulation_.count_cycle();
  }
}

const std::string* Adapter::state() {
  if (!simulation_.design().shows_state()) return nullptr;
  simulation_.design().save_state(state_);
  return &state_;
}

void Adapter::wake(std::uint64_t cycle) {
  if (std::exchange(is_settled_, false)) skip(cycle - simulation_.cycle());
  quiet_cycles_ = 0;
  next_look_ = first_look_;
}

void Adapter::set_memory_latency(std::uint32_t cycles) {
  if (domains_) return domains_->set_memory_latency(cycles);
  for (MemoryPort& master : ports_.masters()) master.set_latency(cycles);
}

std::vector<std::string> Adapter::unfinished() const {
  std::vector<std::string> sentences;
  for (const MemoryPort& master : masters()) {
    std::string text = master.unfinished();
    if (text.empty()) text = master.waiting_readies();
    if (!text.empty()) sentences.push_back("in " + name_ + ", " + text);
  }
  return sentences;
}

}  // namespace presil::rtl
