#include "sim/regress/update.h"

#include <set>
#include <utility>

#include "sim/os/units.h"
#include "sim/regress/examiner.h"

namespace presil::regress {

void hold_to_the_model(const std::vector<Test>& tests, std::vector<Result>& results) {
  std::map<std::tuple<const Entry*, std::string, std::uint64_t>, const Result*> on_model;
  for (const bool is_model : {true, false}) {
    for (std::size_t i = 0; i < tests.size(); ++i) {
      Result& result = results[i];
      if (!result.ran_clean || (tests[i].engine == "model") != is_model) continue;
      const Result*& model = on_model[{tests[i].entry.get(), tests[i].board, tests[i].seed}];
      if (is_model) model = &result;
      if (model == nullptr || model->digests.whole.data == result.digests.whole.data) continue;
      result.ran_clean = false;
      result.cause = "data differ from the model's";
      result.message = fmt::format(
          "{} gives other data, so these are not stored; the engine lockstep names the element",
          model->id);
    }
  }
}

std::string update_goldens(const Suite& suite, const std::vector<Result>& results, bool drops) {
  // Read anew, since another run may have updated other tests meanwhile.
  Goldens goldens = read_goldens(suite.golden);
  std::string text;
  std::size_t added = 0, changed = 0, removed = 0;
  std::set<std::string> ids;
  for (const Result& result : results) {
    ids.insert(result.id);
    if (!result.ran_clean) continue;
    const auto [golden, is_new] = goldens.try_emplace(result.id, result.digests);
    if (is_new) {
      ++added;
      text +=
          fmt::format("new      {}: {}, {} cycles\n", result.id,
                      counted(result.digests.operations, "operation"), result.digests.whole.cycles);
    } else if (const std::optional<Deviation> deviation = compare(golden->second, result.digests)) {
      ++changed;
      text += fmt::format("changed  {}: {}\n", result.id,
                          describe(*deviation, golden->second, result.digests));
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
  return text + fmt::format("wrote {}: {} new, {} changed, {} removed\n", suite.golden.string(),
                            added, changed, removed);
}

}  // namespace presil::regress
