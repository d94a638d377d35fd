#include "sim/mutate/designs.h"

#include <algorithm>

#include "models/boards/catalog.h"
#include "sim/board/soc/description/board_file.h"
#include "sim/mutate/verilog/operators.h"
#include "sim/regress/forms.h"
#include "sim/regress/pool.h"
#include "sim/rtl/build/cache.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::mutate {
namespace {

// Our models of a vendor's cells, and the module that we put around a top.
bool is_from_presil(const std::string& file) {
  const std::string cache = rtl::cache_folder();
  return file.starts_with((install_root() / "share/presil/primitives/").string()) ||
         (!cache.empty() && file.starts_with(cache + "/"));
}

class Collector {
 public:
  Collector(const regress::Suite& suite, const rtl::BuildRequest& given)
      : given_(given), forms_(suite) {}

  void add(const regress::Test& test) {
    Subject subject{test};
    if (!test.soc_board.empty()) {
      add_devices(subject);
    } else if (test.engine != "model") {
      subject.designs[""] = design_for(test);
      takes_sources_ = true;
    }
    if (!subject.designs.empty()) found_.subjects.push_back(std::move(subject));
  }

  Designs take() {
    if (found_.subjects.empty())
      throw Error(R"(no test runs on RTL, so none could catch a mutant; add engines = ["rtl"])");
    const bool says_anything = !given_.sources.empty() || !given_.top.empty() ||
                               !given_.include_folders.empty() ||
                               !given_.verilator_arguments.empty();
    if (says_anything && !takes_sources_) {
      throw Error("the suite's board files name their sources; use --file to choose among them");
    }
    return std::move(found_);
  }

 private:
  std::size_t design_for(const regress::Test& test) {
    if (given_.sources.empty() && !test.entry->rtl.empty()) {
      throw Error("the test {} runs on {}; name that design's sources after the suite", test.id,
                  test.entry->rtl);
    }
    const regress::NamedForm& board = forms_.of(test);
    found_.boards.insert(board.name);
    const auto [known, is_new] = by_form_.try_emplace(board.form.parameters, found_.all.size());
    if (is_new) {
      Design& design = found_.all.emplace_back(board.name, given_);
      design.request.form = board.form;
      if (given_.sources.empty()) design.request.sources = {rtl::own_sources()};
    }
    return known->second;
  }

  void add_devices(Subject& subject) {
    const regress::Test& test = subject.test;
    const bool is_on_model = test.engine == "model";
    const auto [known, is_new] = by_board_.try_emplace({test.soc_board, is_on_model});
    if (is_new) {
      const soc_board::Description board = soc_board::read_description(find_board(test.soc_board));
      found_.boards.insert(board.name);
      for (const soc_board::DeviceEntry& device : board.devices) {
        if (!device.has_rtl() || (is_on_model && device.has_model())) continue;
        const auto [design, is_added] =
            by_device_.try_emplace({test.soc_board, device.name}, found_.all.size());
        if (is_added) found_.all.push_back({device.name, request_for(device.sources, device.keys)});
        known->second[device.name] = design->second;
      }
    }
    subject.designs = known->second;
  }

  const rtl::BuildRequest& given_;
  regress::Forms forms_;
  Designs found_;
  bool takes_sources_ = false;
  std::map<std::map<std::string, std::uint32_t>, std::size_t> by_form_;
  std::map<std::pair<std::string, std::string>, std::size_t> by_device_;
  std::map<std::pair<std::string, bool>, std::map<std::string, std::size_t>> by_board_;
};

}  // namespace

bool Design::uses_module(const std::string& module) const {
  const std::string name = module.starts_with('\\') ? module.substr(1) : module;
  return std::ranges::any_of(request.flattened->top.modules, [&](const std::string& used) {
    return used == name || used.starts_with(name + "__");
  });
}

Designs designs_of(const regress::Suite& suite, const std::vector<regress::Test>& tests,
                   const rtl::BuildRequest& given, unsigned jobs) {
  Collector collector(suite, given);
  for (const regress::Test& test : tests) collector.add(test);
  Designs designs = collector.take();
  regress::in_parallel(designs.all.size(), jobs, [&](std::size_t i) {
    Design& design = designs.all[i];
    design.request.waves = given.waves;
    design.request.flattened = rtl::flatten(design.request);
    design.edits = find_edits(design.request.flattened->text);
    std::erase_if(design.edits, [](const Edit& edit) { return is_from_presil(edit.mutant.file); });
  });
  return designs;
}

}  // namespace presil::mutate
