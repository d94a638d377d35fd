// Every check of a BANG C program, behind the interface that the cores know.
#pragma once

#include "sim/mlu/checks/races.h"
#include "sim/mlu/checks/rules.h"
#include "sim/mlu/checks/unwritten.h"

namespace presil::mlu {

class Checks final : public Checker {
 public:
  Checks(Sink sink, Machine& machine);

  // What the host does. A null `from` is a fill, and either side of a copy may be host memory.
  void allocated(Object& object);
  void releasing(Object& object) override;
  void copied(const void* to, const void* from, std::size_t bytes);

  // A plain access of the running core that plain.cpp could not settle. `stored` has what a store
  // will write, if that is known.
  void plain(const Core& core, const Access& access, PlainUse use, std::uint64_t key,
             const Region* stored);

  Unwritten& unwritten() { return unwritten_; }
  Races& races() { return races_; }

  // For plain.cpp: the checks of the running core, and the addresses that they cover for it.
  struct Running {
    Checks* checks;
    std::uintptr_t begin;
    std::uint64_t bytes;
  };
  [[gnu::visibility("hidden")]] static inline constinit Running running{};

 private:
  void begin(const Launch& launch, std::span<Variable* const> variables) override;
  void end() override;
  void task_begins(const Core& core) override;
  void turn_begins(const Core& core) override;
  void probe(const Core& core, const Builtin& builtin, const Access& access) override;
  void operation(const Core& core, const Operation& operation) override;
  void skips(const Core& core, const Builtin& builtin, const Access& access) override;
  void empty(const Core& core, const Builtin& builtin, const char* argument) override;
  void barrier_released(std::span<Core* const> cores) override { races_.barrier_released(cores); }
  void overrun(const Core& core, const Access& access, const Region& array) override;

  // Only cores race in what they share, and only an async copy in what a core has to itself.
  [[nodiscard]] bool is_watched(Space space) const {
    if (space == Space::stack) return false;
    return space == Space::gdram || space == Space::sram || has_async_;
  }
  // Returns the object that has the access, if accesses to it can race.
  const Object* check_operand(const Core& core, const Builtin& builtin, const Access& access);

  Sink sink_;
  Machine& machine_;
  Sites sites_;
  Rules rules_;
  Unwritten unwritten_;
  Races races_;
  bool has_async_ = false;
  std::vector<std::pair<const Variable*, Shadow::Value>> fresh_;  // what each task starts with
};

}  // namespace presil::mlu
