#include "sim/mlu/runtime/registry.h"

#include <algorithm>
#include <span>

#include "host/mlu/cnrt/runtime.h"
#include "sim/mlu/checks/host_side.h"
#include "sim/session/reporter.h"
#include "util/os/error.h"

namespace presil::mlu {

Registry& Registry::instance() {
  static Registry& registry = *new Registry;
  return registry;
}

void Registry::add(const Module& module) {
  if (module.fingerprint != abi_fingerprint()) {
    Reporter::instance().fail(
        "this BANG C code was built by another version of presil; rebuild it");
  }
  modules_.push_back(&module);
  for (const Kernel& kernel : std::span(module.kernels, module.kernel_count)) {
    kernels_[kernel.key].push_back({&module, &kernel});
  }
  if (runs(module)) machine_->load(module);
}

void Registry::remove(const Module& module) {
  std::erase(modules_, &module);
  for (const Kernel& kernel : std::span(module.kernels, module.kernel_count)) {
    std::vector<Build>& builds = kernels_[kernel.key];
    std::erase_if(builds, [&](const Build& build) { return build.module == &module; });
    if (builds.empty()) kernels_.erase(kernel.key);
  }
  if (runs(module)) machine_->unload(module);
}

void Registry::attach(Machine& machine) {
  machine_ = &machine;
  for (const Module* module : modules_) {
    if (runs(*module)) machine.load(*module);
  }
}

bool Registry::runs(const Module& module) const {
  return machine_ != nullptr && static_cast<int>(module.arch) == machine_->chip().arch;
}

int Registry::preferred_arch() const {
  const auto common = std::ranges::find_if(modules_, [&](const Module* module) {
    return std::ranges::all_of(kernels_, [&](const auto& entry) {
      return std::ranges::any_of(
          entry.second, [&](const Build& build) { return build.module->arch == module->arch; });
    });
  });
  if (modules_.empty()) return 0;
  return static_cast<int>((common != modules_.end() ? *common : modules_.front())->arch);
}

const Kernel& Registry::find(std::string_view key) const {
  const auto found = kernels_.find(key);
  if (found == kernels_.end()) {
    throw Error(
        "the kernel {} has no device code; it must be defined, or instantiated, also where "
        "__BANG_ARCH__ is",
        key.substr(key.find(':') + 1));
  }
  std::string built_for;
  for (const Build& build : found->second) {
    if (runs(*build.module)) return *build.kernel;
    built_for += fmt::format("{}mtp_{}", built_for.empty() ? "" : ", ", build.module->arch);
  }
  const Chip& chip = machine_->chip();
  throw Error(
      "the kernel {} was built for {}, and the board is {}; add --bang-mlu-arch=mtp_{}, or "
      "choose another board with `presil run --board`",
      found->second.front().kernel->name, built_for, chip.name, chip.arch);
}

}  // namespace presil::mlu

// Each object file calls these from its constructor and destructor.
extern "C" void presil_mlu_register(const presil::mlu::Module* module) {
  const std::scoped_lock hold(presil::cnrt::Runtime::lock());
  presil::mlu::Registry::instance().add(*module);
}

extern "C" void presil_mlu_unregister(const presil::mlu::Module* module) {
  // The code stays in place during an exit, and other threads may still launch it.
  if (presil::mlu::process_is_exiting()) return;
  const std::scoped_lock hold(presil::cnrt::Runtime::lock());
  presil::mlu::Registry::instance().remove(*module);
}
