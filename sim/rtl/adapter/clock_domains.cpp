#include "sim/rtl/adapter/clock_domains.h"

#include <algorithm>
#include <numeric>

namespace presil::rtl {
namespace {

// No run is that long, so a design with such clocks never settles.
constexpr std::uint64_t max_common_period = std::uint64_t{1} << 60;

}  // namespace

ClockDomains::ClockDomains(const std::vector<Clock>& clocks, const Wiring& wiring, Ports& ports,
                           Simulation& simulation, std::span<std::uint64_t> values)
    : ports_(ports), simulation_(simulation), values_(values) {
  for (const Clock& clock : clocks) {
    Domain& domain = domains_.emplace_back(Domain{.clock = clock});
    const auto clocks_bus = [&](const Bus& bus) {
      return std::ranges::count(clock.buses, bus.name) != 0;
    };
    for (std::size_t i = 0; i < wiring.slaves.size(); ++i) {
      if (!clocks_bus(wiring.slaves[i])) continue;
      domain.wiring.slaves.push_back(wiring.slaves[i]);
      domain.slaves.push_back(&ports.slave(i));
    }
    for (std::size_t i = 0; i < wiring.masters.size(); ++i) {
      if (!clocks_bus(wiring.masters[i])) continue;
      domain.wiring.masters.push_back(wiring.masters[i]);
      domain.masters.push_back({&ports.master(i), {}});
    }
    domain.digest.emplace(domain.wiring, values);
    domain.next_edge_ps = clock.time_of_edge(1);
    const std::uint64_t factor = clock.board_cycles / std::gcd(common_period_, clock.board_cycles);
    common_period_ =
        common_period_ > max_common_period / factor ? max_common_period : common_period_ * factor;
  }
}

std::uint64_t ClockDomains::board_cycles_for_each(std::uint64_t cycles) const {
  std::uint64_t most = 0;
  for (const Domain& domain : domains_) most = std::max(most, domain.clock.board_cycles_in(cycles));
  return most;
}

void ClockDomains::set_memory_latency(std::uint32_t cycles) {
  constexpr std::uint64_t max_latency = std::numeric_limits<std::uint32_t>::max();
  for (const Domain& domain : domains_) {
    const std::uint64_t own = std::min(domain.clock.own_cycles_in(cycles), max_latency);
    for (const Master& master : domain.masters) master.port->set_latency(own);
  }
}

bool ClockDomains::make_edges() {
  const std::uint64_t ps =
      std::ranges::min_element(domains_, {}, &Domain::next_edge_ps)->next_edge_ps;
  bool has_any_risen = false;
  for (Domain& domain : domains_) {
    domain.has_risen = false;
    if (domain.next_edge_ps != ps) continue;
    domain.has_risen = ++domain.edges % 2 == 0;
    domain.next_edge_ps = domain.clock.time_of_edge(domain.edges + 1);
    for (const Pin& pin : domain.clock.pins) values_[pin.first_word] = domain.has_risen ? 1 : 0;
    has_any_risen |= domain.has_risen;
  }
  simulation_.edge(values_[0], ps, has_any_risen);
  return has_any_risen;
}

void ClockDomains::step_in_reset() {
  const Domain& board = domains_.front();
  do {
    make_edges();
  } while (!board.has_risen);
}

void ClockDomains::step_buses(Domain& domain, Ports::Step& step) {
  for (CpuPort* slave : domain.slaves) step.add_slave(*slave);
  for (Master& master : domain.masters) {
    MasterCounts& counts = master.port->counts;
    counts.busy_cycles = master.own.busy_cycles;
    counts.stall_cycles = master.own.stall_cycles;
    step.is_active |= master.port->step();
    master.own = counts;
    counts.busy_cycles = domain.clock.board_cycles_in(counts.busy_cycles);
    counts.stall_cycles = domain.clock.board_cycles_in(counts.stall_cycles);
  }
}

Ports::Step ClockDomains::step(std::uint64_t cycle) {
  const Domain& board = domains_.front();
  Ports::Step step;
  simulation_.show_cycle();
  do {
    if (!make_edges()) continue;
    step.is_line_high |= ports_.sample_line();
    for (Domain& domain : domains_) {
      if (!domain.has_risen) continue;
      if (simulation_.keeps_digests) {
        domain.digest->add_cycle(simulation_.digest, cycle, &domain == &board && step.is_line_high);
      }
      step_buses(domain, step);
    }
  } while (!board.has_risen);
  return step;
}

void ClockDomains::skip(std::uint64_t board_cycles) {
  for (Domain& domain : domains_) {
    domain.edges += 2 * domain.clock.own_cycles_in(board_cycles);
    domain.next_edge_ps = domain.clock.time_of_edge(domain.edges + 1);
  }
}

}  // namespace presil::rtl
