#include "sim/regress/suite_coverage.h"

#include <set>

#include "models/boards/catalog.h"
#include "sim/board/soc/description/board_file.h"
#include "sim/regress/forms.h"
#include "sim/regress/pool.h"
#include "sim/rtl/plugin/design.h"
#include "util/os/error.h"

namespace presil::regress {
namespace {

namespace fs = std::filesystem;

bool counts(const Test& test) { return test.engine != "model"; }

void build_devices(const std::string& board) {
  for (const auto& device : soc_board::read_description(find_board(board)).devices) {
    if (device.has_rtl()) rtl::cached_design(device.name, device.sources, device.keys, true);
  }
}

}  // namespace

void SuiteCoverage::prepare(const Suite& suite, const std::vector<Test>& tests, unsigned jobs) {
  Forms forms(suite);
  std::set<std::string> boards;
  std::vector<rtl::Form> own_forms;
  std::map<std::string, std::size_t> form_of_test;
  for (const Test& test : tests) {
    if (!counts(test)) continue;
    if (!test.soc_board.empty()) {
      boards.insert(test.soc_board);
    } else if (!test.entry->rtl.empty()) {
      rtl::require_coverage(rtl::load_plugin(test.entry->rtl), test.entry->rtl);
    } else {
      const rtl::Form& form = forms.of(test).form;
      const auto known = std::ranges::find(own_forms, form.parameters, &rtl::Form::parameters);
      form_of_test[test.id] = known - own_forms.begin();
      if (known == own_forms.end()) own_forms.push_back(form);
    }
  }
  for (const std::string& board : boards) build_devices(board);
  std::vector<std::string> libraries(own_forms.size());
  in_parallel(own_forms.size(), jobs,
              [&](std::size_t i) { libraries[i] = rtl::cached_own_design(own_forms[i], true); });
  for (const auto& [id, form] : form_of_test) own_designs_[id] = libraries[form];
}

fs::path SuiteCoverage::file_of(const std::string& test_id) const {
  return folder_.state() / "coverage" / fs::path(Folder::folder_of(test_id)).filename();
}

fs::path SuiteCoverage::raw_folder_of(const Test& test) const {
  return file_of(test.id).string() + ".raw";
}

Words SuiteCoverage::begin(const Test& test) const {
  if (!counts(test)) return {};
  fs::remove_all(raw_folder_of(test));
  fs::create_directories(raw_folder_of(test));
  const Words options{"--rtl-counts", raw_folder_of(test)};
  const auto own = own_designs_.find(test.id);
  return own == own_designs_.end() ? options : options + Words{"--rtl", own->second};
}

void SuiteCoverage::end(const Test& test) const {
  if (!counts(test)) return;
  rtl::CoverageCounts of_test;
  of_test.add_run(raw_folder_of(test));
  write_file(file_of(test.id), of_test.packed());
  fs::remove_all(raw_folder_of(test));
}

rtl::CoverageCounts SuiteCoverage::merged(const std::vector<Result>& results) const {
  rtl::CoverageCounts all;
  for (const Result& result : results) {
    if (result.ran_clean && fs::exists(file_of(result.id)))
      all.add_packed(read_file(file_of(result.id)));
  }
  return all;
}

}  // namespace presil::regress
