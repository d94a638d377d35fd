// The device code that the program and its libraries have brought. Callers hold cnrt's lock.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "models/mlu/core/machine.h"

namespace presil::mlu {

class Registry {
 public:
  static Registry& instance();

  void add(const Module& module);
  void remove(const Module& module);

  // Loads the modules of its architecture into the machine, now and as they come.
  void attach(Machine& machine);

  // The first architecture that every kernel so far was built for, or 0 if there is no kernel.
  [[nodiscard]] int preferred_arch() const;

  // Throws Error if the kernel has no code for the machine.
  [[nodiscard]] const Kernel& find(std::string_view key) const;

 private:
  struct Build {
    const Module* module;
    const Kernel* kernel;
  };

  [[nodiscard]] bool runs(const Module& module) const;

  std::vector<const Module*> modules_;
  std::map<std::string, std::vector<Build>, std::less<>> kernels_;
  Machine* machine_ = nullptr;
};

}  // namespace presil::mlu
