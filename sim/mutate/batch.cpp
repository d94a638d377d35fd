#include "sim/mutate/batch.h"

#include <algorithm>
#include <cctype>
#include <mutex>

#include "sim/mutate/verilog/planting.h"
#include "sim/regress/pool.h"
#include "sim/rtl/build/cache.h"
#include "sim/rtl/build/refusals.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::mutate {
namespace {

std::set<std::string> suspects_in(const std::string& message, const NumberedEdits& edits) {
  std::set<std::string> ids;
  for (const rtl::Refusal& refusal : rtl::refusals_in(message)) {
    for (const auto& [number, edit] : edits) {
      const Mutant& mutant = edit->mutant;
      const bool is_there = mutant.line <= refusal.line && refusal.line <= edit->last_line;
      if (is_there && mutant.file == refusal.file) ids.insert(mutant.id);
    }
  }
  return ids;
}

}  // namespace

void Batch::build(unsigned jobs) {
  std::mutex lock;
  regress::in_parallel(designs_.all.size(), jobs, [&](std::size_t index) {
    std::set<unsigned> numbers = build_one(index);
    const std::scoped_lock held(lock);
    elaborated_.merge(numbers);
  });
}

std::set<unsigned> Batch::build_one(std::size_t index) const {
  const Design& design = designs_.all[index];
  std::map<std::string, unsigned> numbers;
  for (unsigned number = 1; number <= size(); ++number) numbers[mutant(number).id] = number;
  NumberedEdits edits;
  for (const Edit& edit : design.edits) {
    if (numbers.contains(edit.mutant.id)) edits[numbers[edit.mutant.id]] = &edit;
  }
  rtl::BuildRequest request = design.request;
  request.flattened->text = with_switches(request.flattened->text, edits);
  request.c_header = read_file(rtl::glue_folder() / "mutant_switch.h");
  request.verilator_arguments.emplace_back("-Wno-ENUMVALUE");  // a mutant may give an enum a 0
  request.output = library_of(index);
  try {
    return switches_in(rtl::build(request).code);
  } catch (const Error& error) {
    regress::pause(0);  // Ctrl-C ends the compiler too
    throw Unfit{error.what(), suspects_in(error.what(), edits)};
  }
}

std::string Batch::library_of(std::size_t design) const {
  std::string name = designs_.all[design].name;
  std::ranges::replace_if(name, [](unsigned char it) { return std::isalnum(it) == 0; }, '-');
  return folder_ / fmt::format("{}-{}.so", design + 1, name);
}

regress::Test Batch::test_of(const Subject& subject, unsigned number) const {
  regress::Test test = subject.test;
  regress::Entry entry = *test.entry;
  for (const auto& [device, design] : subject.designs) {
    if (device.empty()) {
      entry.rtl = library_of(design);
    } else {
      test.added_options.push_back(fmt::format("--device-rtl={}={}", device, library_of(design)));
    }
  }
  test.entry = std::make_shared<const regress::Entry>(std::move(entry));
  test.added_environment["PRESIL_MUTANT"] = std::to_string(number);
  return test;
}

}  // namespace presil::mutate
