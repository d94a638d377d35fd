#include "sim/session/collector.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json.hpp>

#include "sim/session/finding_keys.h"
#include "sim/session/finding_text.h"
#include "util/codec/codec.h"
#include "util/os/error.h"
#include "util/os/json_text.h"
#include "util/os/terminal.h"

namespace presil {
namespace {
namespace json = boost::json;

// JSON must be UTF-8, which a file name need not be.
json::value text(const std::string& bytes) { return json::string(valid_utf8(bytes)); }

json::array to_json(const std::vector<Frame>& stack) {
  json::array frames;
  for (const Frame& frame : stack) {
    frames.push_back(json::object{{"function", text(frame.function)},
                                  {"file", text(frame.file)},
                                  {"line", frame.line},
                                  {"module", text(frame.module)},
                                  {"offset", frame.offset}});
  }
  return frames;
}

json::object with_thread(json::object object, const Thread& thread) {
  if (thread.process != 0) object["process"] = thread.process;
  if (thread.number != 0) object["thread"] = thread.number;
  if (!thread.program.empty()) object["program"] = text(thread.program);
  return object;
}

json::object to_json(const LocatedFinding& finding, std::uint64_t count) {
  json::array others;
  for (const Place& place : finding.others) {
    others.push_back(
        with_thread({{"label", text(place.label)}, {"stack", to_json(place.stack)}}, place.thread));
  }
  return with_thread({{"kind", name_of(finding.kind)},
                      {"severity", name_of(finding.severity)},
                      {"count", count},
                      {"message", text(finding.message)},
                      {"fix", text(finding.fix)},
                      {"stack", to_json(finding.stack)},
                      {"others", others}},
                     finding.thread);
}

void add_counters(json::object& report, const std::vector<const Record*>& counters) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> row_index;
  for (const Record* counter : counters) {
    const auto name = codec::from_bytes<CounterName>(counter->text());
    json::value& section = report[name.section];
    if (!section.is_array()) section.emplace_array();
    json::array& rows = section.get_array();
    const auto [entry, added] = row_index.try_emplace({name.section, name.row}, rows.size());
    if (added) rows.push_back(json::object{{"name", text(std::string(name.row))}});
    json::value& field = rows[entry->second].get_object()[name.field];
    field = (field.is_uint64() ? field.get_uint64() : 0) + counter->value;
  }
}

}  // namespace

std::uint64_t Collector::Folded::count() const {
  std::uint64_t sum = 0;
  for (const Record* record : records) sum += record->value;
  return sum;
}

template <typename Action>
void Collector::or_fail(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    fail(error.what());
  }
}

// Once an output has failed, the run ends and its events are dropped.
template <typename Action>
void Collector::with_events(Action action) {
  try {
    if (pump_) action();
  } catch (const Error& error) {
    pump_.reset();
    fail(error.what());
  }
}

void Collector::idle() {
  with_events([this] {
    pump_->drain(false);
    options_.events->idle();
  });
}

void Collector::finish() {
  with_events([this] { pump_->drain(true); });
}

void Collector::drain() {
  with_events([this] { pump_->drain(false); });
  while (Record* record = log_.next(last_)) {
    unfinished_.push_back(record);
    last_ = record;
  }
  std::erase_if(unfinished_, [this](Record* record) {
    if (record->type == Record::Type::unfinished) return false;
    handle(*record);
    sem_post(&record->handled);
    return true;
  });
  or_fail([this] { lines_.drain(); });
}

void Collector::fail(std::string_view message) {
  if (!failed_) write_all(STDERR_FILENO, fmt::format("presil: {}\n", message));
  mark_failed();
}

bool Collector::has_row(std::string_view section, std::string_view row) const {
  return std::ranges::any_of(counters_, [&](const Record* counter) {
    const auto name = codec::from_bytes<CounterName>(counter->text());
    return name.section == section && name.row == row;
  });
}

std::uint64_t Collector::total(std::string_view section, std::string_view field) const {
  std::uint64_t sum = 0;
  for (const Record* counter : counters_) {
    const auto name = codec::from_bytes<CounterName>(counter->text());
    if (name.section == section && name.field == field) sum += counter->value;
  }
  return sum;
}

void Collector::handle(Record& record) {
  switch (record.type.load()) {
    case Record::Type::finding:
      return handle_finding(record);
    case Record::Type::counter:
      return counters_.push_back(&record);
    case Record::Type::board:
      board_ = record.text();
      return;
    case Record::Type::lines:
      return or_fail([&] { record.value = lines_.add_process() + 1; });
    case Record::Type::events:
      return with_events([&] { record.value = pump_->add_process() + 1; });
    case Record::Type::waves:
      return or_fail([&] { record.value = options_.add_wave_ring() + 1; });
    case Record::Type::failure:
      return fail(record.text());
    case Record::Type::end:
      ended_ = true;
      return;
    case Record::Type::unfinished:
    case Record::Type::settings:
      return;
  }
}

// For a finding at new source lines. A suppressed one hides no other.
std::size_t Collector::fold_or_add(const LocatedFinding& finding) {
  const bool suppressed = !finding.final && options_.suppressions.match(finding);
  std::size_t index = findings_.size();
  if (!suppressed) {
    const std::vector<std::string> keys = keys_by_cause(finding);
    for (const std::string& key : keys) {
      const auto known = finding_index_.find(key);
      if (known != finding_index_.end()) index = std::min(index, known->second);
    }
    for (const std::string& key : keys) finding_index_.try_emplace(key, index);
  }
  if (index == findings_.size()) {
    findings_.push_back({.finding = finding, .suppressed = suppressed});
  } else {
    findings_[index].finding.others.push_back({"the same cause shows here", finding.stack});
  }
  return index;
}

void Collector::handle_finding(Record& record) {
  auto finding = codec::from_bytes<LocatedFinding>(record.text());
  const auto [entry, is_new_place] = finding_index_.try_emplace(key_by_address(finding));
  if (is_new_place || options_.show_repeats) symbolizer_.resolve(finding);
  const std::size_t known_findings = findings_.size();
  if (is_new_place) {
    const auto [source, is_new_source] = finding_index_.try_emplace(key_by_source(finding));
    if (is_new_source) source->second = fold_or_add(finding);
    entry->second = source->second;
  }
  const bool added = findings_.size() != known_findings;
  Folded& folded = findings_[entry->second];
  if ((added || options_.show_repeats) && !folded.suppressed) {
    write_all(STDERR_FILENO, text_of(finding, takes_colour(STDERR_FILENO)));
  }
  folded.records.push_back(&record);
  record.suppressed = folded.suppressed;
}

bool Collector::any_error() const {
  return std::ranges::any_of(findings_, [](const Folded& folded) {
    return !folded.suppressed && folded.finding.severity == Severity::error;
  });
}

std::string Collector::place_text(const Frame& frame) {
  Line line{.text = "  a thread was", .stack = {frame}};
  symbolizer_.resolve(line.stack);
  const bool is_presils = frame.module.starts_with((install_root() / "lib").native());
  return is_presils || line.stack[0].file.empty() ? "" : text_of(line);
}

std::string Collector::summary() const {
  std::map<std::pair<Severity, Kind>, std::uint64_t> counts;
  for (const Folded& folded : findings_) {
    if (!folded.suppressed)
      counts[{folded.finding.severity, folded.finding.kind}] += folded.count();
  }
  std::string line;
  for (const auto& [key, count] : counts) {
    line += fmt::format("{}{} {} {}{}", line.empty() ? "presil: found " : ", ", count,
                        name_of(key.second), name_of(key.first), count == 1 ? "" : "s");
  }
  if (line.empty()) return line;
  line += "\n";
  for (const auto& [key, count] : counts) line += options_.suppressions.unused(key.second);
  return line;
}

std::string Collector::report(const std::string& board, std::string_view engine,
                              const std::map<std::string, std::string>& more) const {
  json::object report{{"format", 1},
                      {"board", text(board.empty() ? board_ : board)},
                      {"engine", engine},
                      {"simulated_ns", log_.header().simulated_ns.load()},
                      {"operations", json::array()},
                      {"findings", json::array()},
                      {"suppressed", json::array()}};
  add_counters(report, counters_);
  for (const auto& [name, value] : more) report[name] = json::parse(value);
  for (const Folded& folded : findings_) {
    report[folded.suppressed ? "suppressed" : "findings"].get_array().push_back(
        to_json(folded.finding, folded.count()));
  }
  return json::serialize(report) + "\n";
}

}  // namespace presil
