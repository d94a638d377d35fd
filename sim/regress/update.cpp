#include "sim/regress/update.h"

#include <set>
#include <utility>

#include "sim/regress/examiner.h"
#include "util/os/units.h"

namespace presil::regress {

void hold_to_the_model(const Suite& suite, const Goldens& goldens, std::vector<Result>& results) {
  std::map<std::string_view, Result*> by_id;
  for (Result& result : results) by_id[result.id] = &result;
  std::map<std::tuple<const Entry*, std::string, std::uint64_t>,
           std::pair<std::string, std::uint64_t>>
      on_model;
  for (const bool is_model : {true, false}) {
    for (const Test& test : suite.tests) {
      // A user's model may move data to another operation, so lockstep has compared those.
      if ((test.engine == "model") != is_model || !test.soc_board.empty()) continue;
      const auto ran = by_id.find(test.id);
      Result* const result = ran != by_id.end() && ran->second->ran_clean ? ran->second : nullptr;
      auto& [source, data] = on_model[{test.entry.get(), test.board, test.seed}];
      if (is_model && result != nullptr) {
        source = test.id, data = result->digests.whole.data;
      } else if (is_model && goldens.contains(test.id)) {
        source = "the golden of " + test.id, data = goldens.at(test.id).whole.data;
      }
      if (result == nullptr || source.empty() || data == result->digests.whole.data) continue;
      result->ran_clean = false;
      result->cause = "data differ from the model's";
      result->message = fmt::format(
          "{} has other data, so these are not stored; the engine lockstep names the element",
          source);
    }
  }
}

std::string update_goldens(const Suite& suite, const std::vector<Result>& results, bool drops) {
  // What a design gives is no standard while it fails elsewhere.
  if (const auto failed = std::ranges::count(results, false, &Result::ran_clean); failed != 0) {
    return fmt::format("{} is not changed, since {} failed\n", suite.golden.string(),
                       counted(failed, "test"));
  }
  // Read anew, since another run may have updated other tests meanwhile.
  Goldens goldens = read_goldens(suite.golden);
  std::string text;
  std::size_t added = 0, changed = 0, in_data = 0, removed = 0;
  std::set<std::string> ids;
  for (const Result& result : results) {
    ids.insert(result.id);
    const auto [golden, is_new] = goldens.try_emplace(result.id, result.digests);
    if (is_new) {
      ++added;
      text +=
          fmt::format("new      {}: {}, {} cycles\n", result.id,
                      counted(result.digests.operations, "operation"), result.digests.whole.cycles);
    } else if (const std::optional<Deviation> deviation = compare(golden->second, result.digests)) {
      ++changed;
      const bool data = deviation->data || deviation->count;
      in_data += data ? 1 : 0;
      text += fmt::format("changed  {}: {}; {}\n", result.id, data ? "OTHER DATA" : "same data",
                          describe(*deviation, golden->second, result.digests));
      golden->second = result.digests;
    } else if (golden->second.printed != result.digests.printed) {
      ++changed;
      text += fmt::format("changed  {}: its printed output\n", result.id);
      golden->second = result.digests;
    } else if (std::exchange(golden->second.definition, result.digests.definition) !=
               result.digests.definition) {
      ++changed;
      text += fmt::format("changed  {}: only its settings\n", result.id);
    }
  }
  if (drops) {
    removed = std::erase_if(goldens, [&](const auto& golden) {
      if (!ids.contains(golden.first)) text += fmt::format("removed  {}\n", golden.first);
      return !ids.contains(golden.first);
    });
  }
  if (text.empty()) return fmt::format("{} is unchanged\n", suite.golden.string());
  write_goldens(suite.golden, goldens);
  return text + fmt::format("wrote {}: {} new, {} changed{}, {} removed\n", suite.golden.string(),
                            added, changed,
                            changed == 0 ? "" : fmt::format(" ({} in data)", in_data), removed);
}

}  // namespace presil::regress
