#include "sim/mlu/rtl/harness.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace presil::rtl {
namespace {

using Mask = unsigned __int128;

constexpr std::uint32_t line_bytes = sizeof(Line);
constexpr std::uint64_t slowest_element = 16;  // cycles

Mask below(std::int64_t count) {
  return count <= 0 ? 0 : count >= line_bytes ? ~Mask{0} : (Mask{1} << count) - 1;
}

std::uint32_t lowest(Mask mask) {
  const auto low = static_cast<std::uint64_t>(mask);
  return low != 0 ? std::countr_zero(low)
                  : 64 + std::countr_zero(static_cast<std::uint64_t>(mask >> 64));
}

std::uint32_t address_of(Word row, int bank) { return (2 * row + bank) * line_bytes; }

[[noreturn]] void throw_hang(bool is_running, std::uint64_t bytes_written) {
  const char* const cause = is_running ? "no write has w_last_o high" : "op_ready_o stays low";
  throw FinalFinding(
      {.kind = Kind::hang,
       .rule = "stalled",
       .message = fmt::format("{}, after {} bytes were written", cause, bytes_written)});
}

}  // namespace

VectorHarness::VectorHarness(const Plugin& plugin, const StallPlan& plan, std::uint64_t period_ps)
    : simulation(plugin, plan.seed, period_ps), plan_(plan), junk_(plan.seed) {
  begin(0);
}

void VectorHarness::begin(std::uint64_t operation) {
  stalls_ = {plan_, operation, Channel::nram};
  junk_.restart(operation);
  simulation.digest.restart();
}

void VectorHarness::reset(int cycles, bool grants) {
  pins_.op_valid_i = 0;
  pins_.nram_grant_i = grants ? 1 : 0;
  pins_.a_even_i = pins_.a_odd_i = pins_.b_even_i = pins_.b_odd_i = nullptr;
  if (plan_.scrambles) junk_.scramble(pins_);
  simulation.reset(pins_, cycles);
  rules_ = {};
  // Outputs are sampled before the edge, so one cycle shows nothing of a reset.
  if (cycles > 1) require_no_request(pins_, "at the end of reset");
}

void VectorHarness::start_run() {
  simulation.restart_count();
  if (!simulation.was_reset()) reset(Simulation::reset_cycles);
  writes_.clear();
  // What an earlier run left on its way may lie in memory that is gone.
  for (auto& slot : reads_) {
    for (Read& each : slot) each.line = nullptr;
  }
}

[[gnu::always_inline]] inline void VectorHarness::drive_read_data() {
  const std::array ports{&pins_.a_even_i, &pins_.a_odd_i, &pins_.b_even_i, &pins_.b_odd_i};
  const unsigned had_data = std::exchange(banks_with_data_, 0);
  for (std::size_t i = 0; i < ports.size(); ++i) {
    NewLine line = pins_.nram_grant_i != 0 ? reads_[slot_][i].line : nullptr;
    if (line != nullptr) {
      banks_with_data_ |= 1U << i;
    } else if ((had_data >> i & 1) != 0 && plan_.scrambles) {
      line = junk_.line();
    }
    *ports[i] = line;
  }
}

[[gnu::always_inline]] inline void VectorHarness::run_cycle(const Work& work, bool offers,
                                                            Result& result) {
  if (offers) {
    static_cast<Instruction&>(pins_) = work.instructions[result.taken];
  } else if (pins_.op_valid_i != 0 && plan_.scrambles) {
    junk_.scramble(pins_);
  }
  pins_.op_valid_i = offers ? 1 : 0;
  // The first cycle lets the last run's write land, so that no run depends on the one before.
  pins_.nram_grant_i = simulation.cycle() == 0 || !stalls_.stalled() ? 1 : 0;
  drive_read_data();
  simulation.clock(pins_);
  result.taken += pins_.op_valid_i & pins_.op_ready_o;
  if (result.taken == result.ended) require_no_request(pins_, "while no instruction is running");
  rules_.check(pins_);
  if (pins_.nram_grant_i != 0) {
    if (simulation.keeps_digests) add_to_digest();
    serve(work, result);
    const bool was_running = result.taken != result.ended;
    result.ended += pins_.w_valid_o & pins_.w_last_o;
    if (++result.granted_cycles == work.timeout_cycles + slowest_element * work.elements) {
      throw_hang(was_running, result.bytes_written);
    }
  }
  simulation.count_cycle();
  result.cycles = simulation.cycle();
}

void VectorHarness::step(const Work& work, bool offers, Result& result) {
  run_cycle(work, offers, result);
}

VectorHarness::Result VectorHarness::run(const Work& work) {
  start_run();
  Result result;
  const std::size_t count = work.instructions.size();
  while (result.ended < count) run_cycle(work, result.taken < count, result);
  return result;
}

inline void VectorHarness::serve(const Work& work, Result& result) {
  VectorPins& p = pins_;
  const unsigned banks = p.a_banks_o | p.b_banks_o << 2;
  const std::array rows{p.a_even_row_o, p.a_odd_row_o, p.b_even_row_o, p.b_odd_row_o};
  for (Read& each : reads_[slot_]) each.line = nullptr;
  for (unsigned left = banks; left != 0; left &= left - 1) {
    const int i = std::countr_zero(left);
    read(work, rows[i], i % 2, reads_[slot_][i], result);
  }
  slot_ = slot_ + 1 == read_latency ? 0 : slot_ + 1;
  if (p.w_valid_o == 0) return;
  write(work.dst, address_of(p.w_even_row_o, 0), p.w_even_strobe_o, result);
  write(work.dst, address_of(p.w_odd_row_o, 1), p.w_odd_strobe_o, result);
}

inline void VectorHarness::read(const Work& work, Word row, int bank, Read& to, Result& result) {
  const std::uint32_t line = address_of(row, bank);
  const auto touches = [&](const Window& w) { return line < w.end && w.begin < line + line_bytes; };
  const Window& from = touches(work.a) ? work.a : work.b;
  if (!touches(from)) {
    to.line = junk_.line();
    if (!result.stray_read) result.stray_read = {line, simulation.cycle()};
    return;
  }
  to.line = reinterpret_cast<const Line*>(from.host + (std::int64_t{line} - from.begin));
  // An instruction that starts too soon must not see what the one before has yet to write.
  if (work.instructions.size() > 1) {
    to.copy = *to.line;
    to.line = &to.copy;
  }
}

inline void VectorHarness::write(const Window& dst, std::uint32_t line, const Strobe& strobe,
                                 Result& result) {
  Mask left = Mask{strobe[1]} << 64 | strobe[0];
  if (left == 0) return;
  const std::int64_t offset = std::int64_t{line} - dst.begin;
  if (left == ~Mask{0} && offset >= 0 && line + line_bytes <= dst.end) {
    std::memcpy(dst.host + offset, &pins_.w_data_o, line_bytes);
    result.bytes_written += line_bytes;
    if (keeps_writes) writes_.push_back({line, line + line_bytes, simulation.cycle()});
    return;
  }
  const Mask stray = left & (below(-offset) | ~below(std::int64_t{dst.end} - line));
  if (stray != 0 && !result.stray_write)
    result.stray_write = {line + lowest(stray), simulation.cycle()};
  for (left &= ~stray; left != 0;) {
    const std::uint32_t first = lowest(left);
    const std::uint32_t end = lowest(~(left | below(first)));
    std::memcpy(dst.host + offset + first, &pins_.w_data_o[first], end - first);
    result.bytes_written += end - first;
    if (keeps_writes) writes_.push_back({line + first, line + end, simulation.cycle()});
    left &= ~below(end);
  }
}

void VectorHarness::add_to_digest() {
  const VectorPins& p = pins_;
  const unsigned activity =
      p.a_banks_o | p.b_banks_o << 2 | p.w_valid_o << 4 | (p.w_valid_o & p.w_last_o) << 5;
  if (activity == 0) return;
  simulation.digest.add(simulation.cycle() << 6 | activity);
  const auto rows = [](Small banks, Word even, Word odd) {
    return std::uint64_t{((banks & 1) != 0 ? even : 0) << 16 | ((banks & 2) != 0 ? odd : 0)};
  };
  simulation.digest.add(rows(p.a_banks_o, p.a_even_row_o, p.a_odd_row_o) << 32 |
                        rows(p.b_banks_o, p.b_even_row_o, p.b_odd_row_o));
  if (p.w_valid_o == 0) return;
  for (const int bank : {0, 1}) {
    const Strobe& strobe = bank == 0 ? p.w_even_strobe_o : p.w_odd_strobe_o;
    if ((strobe[0] | strobe[1]) == 0) continue;
    simulation.digest.add(address_of(bank == 0 ? p.w_even_row_o : p.w_odd_row_o, bank));
    simulation.digest.add_strobed(p.w_data_o.data(), strobe[0], 64);
    simulation.digest.add_strobed(p.w_data_o.data() + 64, strobe[1], 64);
  }
}

std::optional<std::uint64_t> VectorHarness::cycle_of_write(std::uint32_t address) const {
  for (auto write = writes_.rbegin(); write != writes_.rend(); ++write) {
    if (address >= write->begin && address < write->end) return write->cycle;
  }
  return {};
}

}  // namespace presil::rtl
