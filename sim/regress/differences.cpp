#include "sim/regress/differences.h"

#include <algorithm>
#include <set>

#include "traces/waves/compare.h"

namespace presil::regress {

using Port = TracedPorts::Port;

std::optional<PortDifference> first_at_ports(const std::filesystem::path& waves,
                                             const std::filesystem::path& reference) {
  waves::Reader one(waves);
  waves::Reader other(reference);
  const TracedPorts ports(one.header());
  const std::vector<Port> others = TracedPorts(other.header()).all();
  std::vector<std::pair<Port, Port>> pairs;
  for (const Port& port : ports.all()) {
    const auto twin = std::ranges::find(others, port.name, &Port::name);
    if (twin != others.end()) pairs.emplace_back(port, *twin);
  }
  PortDifference found;
  while (one.next_time() && other.next_time()) {
    found.time = std::min(*one.next_time(), *other.next_time());
    for (waves::Reader* reader : {&one, &other}) {
      if (reader->next_time() == found.time) reader->step();
    }
    if (ports.is_in_reset(one)) continue;
    for (const auto& [port, twin] : pairs) {
      const std::string left = port.meaning(one);
      const std::string right = twin.meaning(other);
      if (left == right || left.empty() || right.empty()) continue;
      found.names.push_back(port.name);
      found.bits =
          std::max<std::size_t>(found.bits, left.end() - std::ranges::mismatch(left, right).in1);
    }
    if (!found.names.empty()) return found;
  }
  return std::nullopt;
}

std::optional<InnerDifference> first_inside(const std::filesystem::path& waves,
                                            const std::filesystem::path& reference) {
  waves::Reader one(waves);
  waves::Reader other(reference);
  std::set<waves::Signal> ports;
  for (const Port& port : TracedPorts(one.header()).all()) ports.insert(port.signal);
  const waves::Comparison comparison = compare(one, other, {});
  for (const waves::Difference& difference : comparison.differences) {
    const waves::Pair& pair = comparison.pairing.pairs[difference.pair];
    const std::string& path = pair.names.front();
    if (difference.is_initial || ports.contains(pair.parts[0].front()) ||
        waves::selects("presil", path)) {
      continue;
    }
    return InnerDifference{static_cast<std::uint64_t>(difference.time / one.header().tick_fs),
                           path};
  }
  return std::nullopt;
}

}  // namespace presil::regress
