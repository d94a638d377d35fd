#include "sim/regress/excerpt.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "traces/waves/reader.h"

namespace presil::regress {
namespace {
namespace fs = std::filesystem;
using Row = Excerpt::Row;

constexpr std::uint64_t cycles_before = 12;
constexpr std::uint64_t cycles_after = 6;
constexpr std::size_t max_rows = 28;
constexpr std::size_t max_changes = 400;

// Those that are always drawn.
constexpr auto ports = std::to_array<std::string_view>(
    {"clk_i",         "irq_o",        "m_axi_arvalid", "m_axi_arready", "m_axi_araddr",
     "m_axi_arlen",   "m_axi_rvalid", "m_axi_rready",  "m_axi_rdata",   "m_axi_awvalid",
     "m_axi_awready", "m_axi_awaddr", "m_axi_awlen",   "m_axi_wvalid",  "m_axi_wready",
     "m_axi_wdata",   "m_axi_wstrb",  "m_axi_wlast",   "m_axi_bvalid",  "m_axi_bready"});

// The port without which this one means nothing, if there is one.
std::string valid_of(std::string_view port) {
  constexpr std::size_t prefix = std::string_view("m_axi_").size();
  if (port.size() <= prefix || port.ends_with("valid") || port.ends_with("ready")) return "";
  return std::string(port.substr(0, prefix + (port[prefix] == 'a' ? 2 : 1))) + "valid";
}

// A waveform, with the outermost variable of each name.
struct Waves : waves::Reader {
  explicit Waves(const fs::path& path) : Reader(path) {
    std::map<std::string_view, std::size_t> depths;
    for (const waves::Variable& variable : header().variables) {
      const std::size_t depth = header().path(variable).size();
      const auto [known, added] = depths.try_emplace(variable.name, depth);
      if (added || depth < known->second) named[variable.name] = variable.signal;
      known->second = std::min(known->second, depth);
    }
  }

  [[nodiscard]] bool has_ports() const {
    return std::ranges::all_of(ports, [&](std::string_view port) { return named.contains(port); });
  }

  // Only the bits that count.
  [[nodiscard]] std::string meaning(std::string_view port) const {
    const auto valid = named.find(valid_of(port));
    if (!named.contains(port) || (valid != named.end() && value(valid->second) != "1")) return "";
    std::string bits(value(named.at(port)));
    if (port != "m_axi_wdata") return bits;
    const std::string_view strobes = value(named.at("m_axi_wstrb"));
    for (std::size_t i = 0; i < bits.size() && i / 8 < strobes.size(); ++i) {
      if (strobes[i / 8] != '1') bits[i] = '0';
    }
    return bits;
  }

  std::map<std::string_view, waves::Signal> named;
};

struct Outline {
  std::uint64_t first = 0, last = 0, period = 0;
  std::optional<std::uint64_t> interrupt;  // when it last rose
  std::vector<bool> moves;                 // for each signal
};

Outline outline_of(const fs::path& path) {
  Waves waves(path);
  const bool has_ports = waves.has_ports();
  Outline outline{.moves = std::vector<bool>(waves.header().shapes.size())};
  std::optional<std::uint64_t> rose;
  bool raised = false;
  for (int steps = 0; waves.step(); steps = std::min(steps + 1, 2)) {
    outline.last = waves.time();
    // A file may begin at 0, long before its first operation.
    if (steps == 0 || (steps == 1 && outline.first == 0)) outline.first = waves.time();
    if (steps != 0) {
      for (const waves::Signal signal : waves.changed()) outline.moves[signal] = true;
    }
    if (!has_ports) continue;
    const waves::Signal clock = waves.named["clk_i"];
    if (waves.has_changed(clock) && waves.value(clock) == "1") {
      if (rose) outline.period = waves.time() - *rose;
      rose = waves.time();
    }
    const bool high = waves.value(waves.named["irq_o"]) == "1";
    if (!std::exchange(raised, high) && high) outline.interrupt = waves.time();
  }
  return outline;
}

// The first time at which ports differ after the reset, those ports, and up to which bit.
std::optional<std::uint64_t> first_difference(const fs::path& path, const fs::path& reference,
                                              std::vector<std::string>& names, std::size_t& bit) {
  Waves one(path), other(reference);
  if (!one.has_ports() || !other.has_ports() || !one.named.contains("rst_ni")) return std::nullopt;
  std::map<std::string_view, waves::Signal> compared = one.named;
  std::erase_if(compared,
                [](const auto& it) { return it.first != "irq_o" && it.first.find("_axi_") != 1; });
  while (one.next_time() && other.next_time()) {
    const std::uint64_t time = std::min(*one.next_time(), *other.next_time());
    for (Waves* waves : {&one, &other}) {
      if (waves->next_time() == time) waves->step();
    }
    if (one.value(one.named["rst_ni"]) != "1") continue;
    for (const auto& [port, signal] : compared) {
      const std::string left = one.meaning(port);
      const std::string right = other.meaning(port);
      if (left == right || left.empty() || right.empty()) continue;
      names.emplace_back(port);
      bit = std::max<std::size_t>(bit, left.end() - std::ranges::mismatch(left, right).in1);
    }
    if (!names.empty()) return time;
  }
  return std::nullopt;
}

using Chosen = std::vector<std::pair<std::string, waves::Signal>>;

// Ends the excerpt sooner if a row would get too long.
std::vector<Row> read_rows(Waves& waves, const Chosen& chosen, Excerpt& excerpt) {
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

Chosen ports_of(const Waves& waves, const std::vector<std::string>& more) {
  Chosen chosen;
  for (const std::string_view port : ports) chosen.emplace_back(port, waves.named.at(port));
  for (const std::string& port : more) {
    if (std::ranges::count(ports, port) == 0) chosen.emplace_back(port, waves.named.at(port));
  }
  return chosen;
}

void show_all(Waves& waves, const Outline& outline, Excerpt& excerpt) {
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
  const Outline outline = outline_of(path);
  Waves waves(path);
  Excerpt excerpt{.tick_fs = waves.header().tick_fs};
  if (outline.period == 0) {
    show_all(waves, outline, excerpt);
    return excerpt;
  }
  excerpt.grid = 3 * outline.period;
  std::vector<std::string> wrong;
  if (!focus.reference.empty()) {
    excerpt.marker = first_difference(path, focus.reference, wrong, excerpt.wrong_bits);
    excerpt.caption = "The line marks the first difference from the reference design.";
  }
  if (excerpt.marker) {
    excerpt.difference =
        fmt::format("{} {} first from the reference design's, at {}", fmt::join(wrong, " and "),
                    wrong.size() == 1 ? "differs" : "differ",
                    waves::time_text(__int128{*excerpt.marker} * excerpt.tick_fs));
  }
  if (focus.ns) {
    const auto found = static_cast<std::uint64_t>(*focus.ns * 1e6 / double(excerpt.tick_fs));
    // Designs that have parted long before differ in their timing too, which is not the fault.
    if (excerpt.marker.value_or(0) + cycles_before * outline.period < found) {
      wrong.clear();
      excerpt.difference.clear();
    }
    excerpt.marker = found;
    excerpt.caption = fmt::format("The line marks {}.", focus.what);
  }
  if (!excerpt.marker) {
    excerpt.marker = outline.interrupt.value_or(outline.last);
    excerpt.caption =
        "The line marks the operation's end. A golden does not say in which cycle pins differ; "
        "with a reference_rtl that gives it, that cycle is drawn.";
  }
  excerpt.start = *excerpt.marker - std::min(*excerpt.marker, cycles_before * outline.period);
  excerpt.end = std::max(
      excerpt.start + 1,
      std::min(*excerpt.marker + cycles_after * outline.period, outline.last + outline.period / 2));
  excerpt.rows = read_rows(waves, ports_of(waves, wrong), excerpt);
  if (wrong.empty()) return excerpt;

  Waves reference(focus.reference);
  for (Row& row : read_rows(reference, ports_of(reference, wrong), excerpt)) {
    if (std::ranges::count(wrong, row.name) == 0) continue;
    const auto own = std::ranges::find(excerpt.rows, row.name, &Row::name);
    own->role = Row::Role::wrong;
    row.role = Row::Role::reference;
    row.name = "as it should be";
    excerpt.rows.insert(own + 1, std::move(row));
  }
  return excerpt;
}

}  // namespace presil::regress
