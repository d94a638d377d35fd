#include "sim/regress/excerpt.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <deque>
#include <set>
#include <utility>

#include "sim/regress/differences.h"

namespace presil::regress {
namespace {
namespace fs = std::filesystem;
using Row = Excerpt::Row;

constexpr std::uint64_t cycles_before = 12;
constexpr std::uint64_t cycles_after = 6;
constexpr std::size_t max_rows = 28;
constexpr std::size_t max_changes = 400;

using Port = TracedPorts::Port;

struct Outline {
  std::uint64_t first = 0, last = 0, period = 0;
  std::optional<std::uint64_t> interrupt;  // when one last rose
  std::optional<std::uint64_t> cycle;      // when that of the focus began
  std::vector<bool> moves;                 // for each signal
};

bool has_risen(const waves::Reader& waves, const Port& port, bool& was_high) {
  const bool is_high = waves.value(port.signal) == "1";
  return !std::exchange(was_high, is_high) && is_high;
}

bool has_reached(const waves::Reader& waves, waves::Signal label, std::uint64_t cycle) {
  const std::string_view bits = waves.value(label);
  std::uint64_t value = 0;
  std::from_chars(bits.begin(), bits.end(), value, 2);
  return value == cycle;
}

Outline outline_of(const fs::path& path, const Focus& focus) {
  waves::Reader waves(path);
  const TracedPorts ports(waves.header());
  Outline outline{.moves = std::vector<bool>(waves.header().shapes.size())};
  std::optional<std::uint64_t> rose;
  bool is_clock_high = false;
  std::deque<bool> are_interrupts_high(ports.interrupts.size());
  for (int steps = 0; waves.step(); steps = std::min(steps + 1, 2)) {
    outline.last = waves.time();
    // A file may begin at 0, long before its first operation.
    if (steps == 0 || (steps == 1 && outline.first == 0)) outline.first = waves.time();
    if (steps != 0) {
      for (const waves::Signal signal : waves.changed()) outline.moves[signal] = true;
    }
    if (!ports.has_buses()) continue;
    if (has_risen(waves, *ports.clock, is_clock_high)) {
      // The clock stands still while the design has settled.
      const std::uint64_t gap = waves.time() - rose.value_or(waves.time());
      if (outline.period == 0 || (gap != 0 && gap < outline.period)) outline.period = gap;
      rose = waves.time();
    }
    for (std::size_t i = 0; i < ports.interrupts.size(); ++i) {
      if (has_risen(waves, ports.interrupts[i], are_interrupts_high[i]))
        outline.interrupt = waves.time();
    }
    for (const waves::Signal label : ports.cycle_labels) {
      if (focus.cycle && !outline.cycle && has_reached(waves, label, *focus.cycle))
        outline.cycle = waves.time();
    }
  }
  return outline;
}

using Chosen = std::vector<std::pair<std::string, waves::Signal>>;

// Ends the excerpt sooner if a row would get too long.
std::vector<Row> read_rows(waves::Reader& waves, const Chosen& chosen, Excerpt& excerpt) {
  std::vector<Row> rows;
  for (const auto& [name, signal] : chosen) {
    const std::uint32_t bits = waves.header().shapes[signal].bits;
    rows.push_back({name, bits == 1   ? Row::Kind::bit
                          : bits == 0 ? Row::Kind::text
                                      : Row::Kind::bus});
  }
  while (waves.step() && waves.time() <= excerpt.end) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!waves.has_changed(chosen[i].second)) continue;
      std::vector<Excerpt::Change>& changes = rows[i].changes;
      const std::string_view value = waves.value(chosen[i].second);
      if (!changes.empty() && changes.back().value == value) continue;
      if (waves.time() <= excerpt.start) changes.clear();
      changes.push_back({waves.time(), std::string(value)});
      if (changes.size() > max_changes) excerpt.end = waves.time();
    }
  }
  return rows;
}

std::string without_top(const std::string& path) { return path.substr(path.find('.') + 1); }

std::optional<waves::Signal> signal_at(const waves::Header& header, const std::string& path) {
  for (const waves::Variable& variable : header.variables) {
    if (header.path(variable) == path) return variable.signal;
  }
  return std::nullopt;
}

// Those of the channels that are in use in the excerpt, those that are wrong, and those that the
// message names.
void show_ports(const fs::path& path, const std::vector<std::string>& wrong,
                const std::string& message, Excerpt& excerpt) {
  waves::Reader waves(path);
  const TracedPorts traced(waves.header());
  std::vector<Port> ports = traced.all();
  ports.insert(ports.begin(), *traced.clock);
  if (const auto inner = signal_at(waves.header(), excerpt.inner_signal)) {
    ports.push_back({without_top(excerpt.inner_signal), excerpt.inner_signal, *inner});
  }
  Chosen chosen;
  for (const Port& port : ports) chosen.emplace_back(port.name, port.signal);
  std::vector<Row> rows = read_rows(waves, chosen, excerpt);
  std::set<waves::Signal> ever_high;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    if (std::ranges::count(rows[i].changes, "1", &Excerpt::Change::value) != 0)
      ever_high.insert(ports[i].signal);
  }
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const Port& port = ports[i];
    const bool is_in_use = !port.valid || (port.is_usual && ever_high.contains(*port.valid));
    const bool is_named = message.find(port.name) != std::string::npos;
    if (is_in_use || is_named || std::ranges::count(wrong, port.name) != 0)
      excerpt.rows.push_back(std::move(rows[i]));
  }
}

// Puts the reference's row below each wrong one.
void show_reference(const fs::path& path, const std::vector<std::string>& wrong, Excerpt& excerpt) {
  waves::Reader reference(path);
  Chosen chosen;
  for (const Port& port : TracedPorts(reference.header()).all()) {
    if (std::ranges::count(wrong, port.name) != 0) chosen.emplace_back(port.name, port.signal);
  }
  if (const auto inner = signal_at(reference.header(), excerpt.inner_signal))
    chosen.emplace_back(without_top(excerpt.inner_signal), *inner);
  for (Row& row : read_rows(reference, chosen, excerpt)) {
    const auto own = std::ranges::find(excerpt.rows, row.name, &Row::name);
    if (own == excerpt.rows.end()) continue;
    own->role = Row::Role::wrong;
    row.role = Row::Role::reference;
    row.name = "as it should be";
    excerpt.rows.insert(own + 1, std::move(row));
  }
}

void show_all(waves::Reader& waves, const Outline& outline, Excerpt& excerpt) {
  Chosen chosen;
  std::vector<bool> unseen = outline.moves;
  for (const waves::Variable& variable : waves.header().variables) {
    if (!unseen[variable.signal] || chosen.size() == max_rows) continue;
    unseen[variable.signal] = false;
    chosen.emplace_back(waves.header().path(variable), variable.signal);
  }
  const std::uint64_t margin = (outline.last - outline.first) / 20 + 1;
  excerpt.start = outline.first - std::min(outline.first, margin);
  excerpt.end = outline.last + margin;
  excerpt.rows = read_rows(waves, chosen, excerpt);
  excerpt.caption = "The first signals that change in that time.";
}

}  // namespace

Excerpt take_excerpt(const fs::path& path, const Focus& focus) {
  const Outline outline = outline_of(path, focus);
  waves::Reader waves(path);
  Excerpt excerpt{.tick_fs = waves.header().tick_fs};
  if (outline.period == 0) {
    show_all(waves, outline, excerpt);
    return excerpt;
  }
  excerpt.grid = 3 * outline.period;
  const auto text_of = [&](std::uint64_t time) {
    return waves::time_text(__int128{time} * excerpt.tick_fs);
  };

  std::optional<std::uint64_t> found;
  if (outline.cycle) found = *outline.cycle + outline.period;
  if (focus.ns) found = static_cast<std::uint64_t>(*focus.ns * 1e6 / double(excerpt.tick_fs));
  const bool has_reference = !focus.reference.empty();
  std::optional<PortDifference> at_ports;
  if (has_reference) at_ports = first_at_ports(path, focus.reference);
  // A design that stops itself leaves its last edge half done.
  const auto is_at_end = [&](std::uint64_t time) {
    return time + outline.period / 2 >= outline.last;
  };
  if (at_ports && is_at_end(at_ports->time)) at_ports.reset();
  std::optional<InnerDifference> inner;
  if (has_reference) inner = first_inside(path, focus.reference);
  // What differs only after a port is no cause.
  if (inner && (is_at_end(inner->time) || (at_ports && inner->time > at_ports->time)))
    inner.reset();
  // Designs that have parted long before differ in their timing too, which is not the fault.
  // Wrong data, though, may have waited that long for its ready.
  const auto is_data = [](const std::string& name) { return boost::icontains(name, "data"); };
  if (at_ports && found && at_ports->time + (cycles_before * outline.period) < *found &&
      !std::ranges::all_of(at_ports->names, is_data)) {
    at_ports.reset();
  }
  std::vector<std::string> sentences;
  if (at_ports) {
    excerpt.wrong_bits = at_ports->bits;
    sentences.push_back(fmt::format(
        "{} {} first from the reference design's, at {}", fmt::join(at_ports->names, " and "),
        at_ports->names.size() == 1 ? "differs" : "differ", text_of(at_ports->time)));
  }
  if (inner) {
    excerpt.inner_signal = inner->path;
    sentences.push_back(fmt::format("within the design, {} is the first to differ, at {}",
                                    inner->path, text_of(inner->time)));
  }
  excerpt.difference = fmt::format("{}", fmt::join(sentences, "\n"));

  if (found) {
    excerpt.marker = found;
    excerpt.caption = fmt::format("The line marks {}.", focus.what);
  } else if (at_ports) {
    excerpt.marker = at_ports->time;
    excerpt.caption = "The line marks the first difference from the reference design.";
  } else {
    excerpt.marker = outline.interrupt.value_or(outline.last);
    excerpt.caption =
        "The line marks the operation's end. Nothing tells in which cycle it went wrong.";
  }
  excerpt.start = *excerpt.marker - std::min(*excerpt.marker, cycles_before * outline.period);
  excerpt.end = std::max(
      excerpt.start + 1,
      std::min(*excerpt.marker + cycles_after * outline.period, outline.last + outline.period / 2));
  const std::vector<std::string> wrong = at_ports ? at_ports->names : std::vector<std::string>();
  show_ports(path, wrong, focus.message, excerpt);
  if (has_reference) show_reference(focus.reference, wrong, excerpt);
  return excerpt;
}

}  // namespace presil::regress
