#include "sim/regress/update.h"

#include <set>

#include "sim/os/units.h"
#include "sim/regress/examiner.h"

namespace presil::regress {

std::string update_goldens(const Suite& suite, const std::vector<Result>& results) {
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
    }
  }
  if (results.size() == suite.tests.size()) {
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
