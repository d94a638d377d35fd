#include "traces/transactions/change_list.h"

#include <algorithm>
#include <set>
#include <utility>

#include "traces/waves/writer.h"
#include "util/os/error.h"
#include "util/os/spelling.h"

namespace presil {

void ChangeList::set(std::string_view path, std::uint32_t bits, std::uint64_t time, Value value) {
  auto entry = signals_.find(path);
  if (entry == signals_.end()) {
    entry = signals_.emplace(path, std::nullopt).first;
    const auto holds_it = [&](const std::string& scope) { return waves::selects(scope, path); };
    if (scopes_.empty() || std::ranges::any_of(scopes_, holds_it)) {
      entry->second = bits == 0 ? header_.add(path, waves::Type::text) : header_.add(path, bits);
    }
  }
  if (!entry->second) return;
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    auto known = text_index_.find(*text);
    if (known == text_index_.end()) {
      known = text_index_.emplace(*text, texts_.size()).first;
      texts_.emplace_back(known->first);
    }
    value = known->second;
  }
  if (paused_) {
    waiting_[*entry->second] = std::get<std::uint64_t>(value);
  } else {
    add(*entry->second, time, std::get<std::uint64_t>(value));
  }
}

void ChangeList::add(waves::Signal signal, std::uint64_t time, std::uint64_t value) {
  if (!is_full()) changes_.push_back({time, value, signal, std::uint32_t(changes_.size())});
}

void ChangeList::resume(std::uint64_t time) {
  paused_ = false;
  for (const auto& [signal, value] : std::exchange(waiting_, {})) add(signal, time, value);
}

void ChangeList::require_matches() const {
  std::set<std::string> known;
  for (const auto& [path, signal] : signals_) known.insert(path.substr(0, path.rfind('.')));
  const std::vector<std::string> names(known.begin(), known.end());
  for (const std::string& scope : scopes_) {
    const auto is_in = [&](const auto& it) { return waves::selects(scope, it.first); };
    if (signals_.empty() || std::ranges::any_of(signals_, is_in)) continue;
    throw Error("--waves-scope '{}' has no signal in this run; {}", scope, suggest(scope, names));
  }
}

std::string ChangeList::write(const std::filesystem::path& path,
                              const std::vector<waves::Group>& groups) {
  // A viewer refuses a file with no signal.
  if (header_.shapes.empty()) header_.add("nothing_ran", 1);
  std::ranges::sort(changes_, {}, [](const Change& it) { return std::pair(it.time, it.order); });
  const std::uint64_t start = empty() ? 0 : changes_.front().time;
  const std::uint64_t span = empty() ? 1 : changes_.back().time - start + 1;
  waves::Writer writer(path, header_);
  const auto is_text = [&](waves::Signal signal) { return header_.shapes[signal].bits == 0; };
  writer.at(start);
  for (waves::Signal signal = 0; signal < header_.shapes.size(); ++signal) {
    is_text(signal) ? writer.set(signal, "") : writer.set(signal, std::uint64_t{0});
  }
  for (const Change& change : changes_) {
    writer.at(change.time);
    is_text(change.signal) ? writer.set(change.signal, texts_[change.value])
                           : writer.set(change.signal, change.value);
  }
  writer.at(start + span + span / 50);
  writer.close();
  return write_save_file(path, header_, groups, start, span + span / 50);
}

}  // namespace presil
