#include "sim/rtl/adapter/clocks.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "util/os/error.h"
#include "util/os/spelling.h"

namespace presil::rtl {
namespace {

using Wide = unsigned __int128;
using Names = std::vector<std::string>;

constexpr double min_mhz = 0.001;
constexpr double max_mhz = 100'000;
constexpr double ps_per_us = 1e6;

std::uint64_t scaled_up(std::uint64_t value, std::uint64_t times, std::uint64_t divisor) {
  return static_cast<std::uint64_t>((Wide{value} * times + divisor - 1) / divisor);
}

// The simplest fraction that gives the frequency to a millionth. Where the board's period may have
// been rounded, that much is allowed for too, so that 300 MHz is just twice a board's 150 MHz.
void set_ratio(Clock& clock, double mhz) {
  const auto period_ps = static_cast<double>(clock.board_period_ps);
  const bool is_whole_khz = 1'000'000'000 % clock.board_period_ps == 0;
  const double tolerance = 1e-6 + (is_whole_khz ? 0 : 0.5 / period_ps);
  const double ratio = mhz * period_ps / ps_per_us;
  // The convergents of its continued fraction.
  std::uint64_t earlier_cycles = 0;
  std::uint64_t earlier_board_cycles = 1;
  clock.cycles = 1;
  clock.board_cycles = 0;
  for (double rest = ratio;; rest = 1 / (rest - std::floor(rest))) {
    const auto term = static_cast<std::uint64_t>(rest);
    earlier_cycles = std::exchange(clock.cycles, (term * clock.cycles) + earlier_cycles);
    earlier_board_cycles =
        std::exchange(clock.board_cycles, (term * clock.board_cycles) + earlier_board_cycles);
    const double found =
        static_cast<double>(clock.cycles) / static_cast<double>(clock.board_cycles);
    if (std::abs(found - ratio) <= tolerance * ratio) return;
  }
}

Names bus_names_of(const Wiring& wiring) {
  Names names;
  for (const Bus& bus : wiring.slaves) names.push_back(bus.name);
  for (const Bus& bus : wiring.masters) names.push_back(bus.name);
  return names;
}

// The longest that the pin's name begins with, since s_axi_lite_aclk is not the clock of s_axi.
std::string bus_named_by(const Pin& pin, const Names& buses) {
  std::string longest;
  for (const std::string& bus : buses) {
    if (bus.size() > longest.size() && boost::istarts_with(pin.name, bus)) longest = bus;
  }
  return longest;
}

void take_pin(Clock& clock, Clock& board, const std::string& name, const Wiring& wiring) {
  if (std::ranges::count(wiring.clocks, name, &Pin::name) == 0) {
    Names known;
    for (const Pin& pin : wiring.clocks) known.push_back(pin.name);
    throw Error("`other_clocks` names the pin '{}', which is not among the design's `clocks`; {}",
                name, suggest(name, known));
  }
  const auto pin = std::ranges::find(board.pins, name, &Pin::name);
  if (pin == board.pins.end()) throw Error("`other_clocks` names the pin {} twice", name);
  clock.pins.push_back(*pin);
  board.pins.erase(pin);
}

void take_bus(Clock& clock, Clock& board, const std::string& name, const Names& known) {
  if (std::ranges::count(known, name) == 0) {
    throw Error("`other_clocks` names the bus '{}', which the design lacks; {}", name,
                suggest(name, known));
  }
  if (std::erase(board.buses, name) == 0)
    throw Error("`other_clocks` names the bus {} twice", name);
  clock.buses.push_back(name);
}

}  // namespace

std::uint64_t Clock::time_of_edge(std::uint64_t edge) const {
  return static_cast<std::uint64_t>(Wide{edge} * board_cycles * board_period_ps /
                                    (2 * Wide{cycles}));
}

std::uint64_t Clock::own_cycles_in(std::uint64_t of_board) const {
  return scaled_up(of_board, cycles, board_cycles);
}

std::uint64_t Clock::board_cycles_in(std::uint64_t own) const {
  return scaled_up(own, board_cycles, cycles);
}

std::vector<Clock> clocks_of(const Wiring& wiring, const std::vector<ClockRate>& rates,
                             std::uint64_t board_period_ps) {
  const Names buses = bus_names_of(wiring);
  Clock board{.pins = wiring.clocks, .buses = buses, .board_period_ps = board_period_ps};
  std::vector<Clock> clocks;
  for (const ClockRate& rate : rates) {
    Clock& clock = clocks.emplace_back(Clock{.board_period_ps = board_period_ps});
    take_pin(clock, board, rate.pin, wiring);
    if (std::isnan(rate.mhz) || rate.mhz < min_mhz || rate.mhz > max_mhz) {
      throw Error("`other_clocks` gives {} {} MHz; it must have from {} to {}", rate.pin, rate.mhz,
                  min_mhz, max_mhz);
    }
    set_ratio(clock, rate.mhz);
    for (const std::string& bus : rate.buses) take_bus(clock, board, bus, buses);
  }
  for (Clock& clock : clocks) {
    const std::string bus = bus_named_by(clock.pins[0], buses);
    if (!bus.empty() && std::erase(board.buses, bus) != 0) clock.buses.push_back(bus);
  }
  clocks.insert(clocks.begin(), std::move(board));
  return clocks;
}

}  // namespace presil::rtl
