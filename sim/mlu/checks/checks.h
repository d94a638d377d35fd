// Every check of a BANG C program, behind the interface that the cores know.
#pragma once

#include "sim/mlu/checks/domains.h"
#include "sim/mlu/checks/locals.h"
#include "sim/mlu/checks/parts.h"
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

  // A plain access that plain.cpp could not settle, with the arguments of presil_mlu_access.
  struct Plain {
    Access access;
    PlainUse use;
    PlainRole role;
    std::uint64_t key;
    const void* data;
    std::uint8_t* unwritten;
    UnwrittenOrigin origin;
  };
  // Returns false if it must not be carried out.
  bool plain(Core& core, const Plain& plain);

  [[nodiscard]] const Sink& sink() const { return sink_; }
  Locals& locals() { return locals_; }
  Unwritten& unwritten() { return unwritten_; }
  Races& races() { return races_; }

  // For plain.cpp: the checks of the running core, and the addresses that they cover for it.
  struct Running {
    Checks* checks;
    const Memory* memory;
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
  bool unwritten_argument(const Core& core, const Builtin& builtin) override;
  void found(const Core& core, Finding finding) override;

  // Only cores race in what they share, and only an async copy in what a core has to itself.
  [[nodiscard]] bool is_watched(Space space) const {
    if (space == Space::stack) return false;
    return space == Space::gdram || space == Space::sram || has_async_;
  }
  // Returns the object that has the access, if accesses to it can race.
  const Object* check_operand(const Core& core, const Builtin& builtin, const Access& access);
  void check_writable(const Core& core, const Access& access, const Builtin* builtin,
                      const Object& object) const;
  void report_unwritten_argument(const Core& core, const Builtin& builtin);
  void judge(const Core& core, const Plain& plain);
  void carry(Core& core, const Plain& plain);

  Sink sink_;
  Machine& machine_;
  Sites sites_;
  Rules rules_;
  Unwritten unwritten_;
  Locals locals_{sink_, unwritten_};
  Races races_;
  Parts parts_{sink_, sites_};
  Domains domains_{sink_, machine_.chip().generation(), unwritten_.shadow};
  bool has_async_ = false;
  std::vector<std::pair<const Variable*, Shadow::Value>> fresh_;  // what each task starts with
};

}  // namespace presil::mlu
