// A driver's register accesses come in runs, with a few instructions between them, and a trap costs
// as much as a hundred of those. So after a trap presil carries on with the program's plain integer
// code while it leads to more accesses. At anything else, and at whatever could fault, the
// processor takes over.
#pragma once

#include <array>

#include "sim/client/x86_64/executor.h"

namespace presil::x86 {

class Device : public Bus {
 public:
  // An idle board changes the protection of its pages only when it is asked something.
  enum class Owner { program, registers, board, idle_board };
  // Grows whenever the board may have changed some.
  [[nodiscard]] virtual std::uint64_t protection_changes() const = 0;
  [[nodiscard]] virtual Owner owner_of(std::uintptr_t address) const = 0;
  // The instruction at `pc` is about to access a register.
  virtual void begin_access(std::uintptr_t pc) = 0;

 protected:
  ~Device() = default;
};

class RunAhead final : private Bus {
 public:
  RunAhead(Executor& executor, Device& device) : executor_(executor), device_(device) {}

  // The instruction at `trapped` is done, and the context is at the next. Unless `at_once`, code
  // is left to the processor until it has trapped often.
  void run(std::uintptr_t trapped, ucontext_t& context, bool at_once);

 private:
  enum class Stepped { no, plain, access };

  struct Site {
    std::uint64_t traps = 0;
    bool tried = false;
    int misses = 0;  // in a row
  };

  struct Page {
    std::uintptr_t number;
    bool writable;
  };

  bool load(std::uintptr_t address, std::span<std::byte> bytes, bool exact) override;
  bool store(std::uintptr_t address, std::span<const std::byte> bytes) override;

  bool is_worth_trying(Site& site, bool at_once);
  Stepped step(ucontext_t& context);
  Stepped access(const Instruction& instruction, ucontext_t& context);
  bool push(gregset_t& registers, greg_t value);
  bool pop(gregset_t& registers, std::uintptr_t top, int into);
  void forget_pages();
  bool is_plain_memory(std::uintptr_t address, std::size_t bytes, bool writes);

  Executor& executor_;
  Device& device_;
  PageMap<std::uintptr_t, Site> sites_;
  bool debugged_ = false;
  std::uintptr_t signal_frame_end_ = 0;
  std::array<Page, 16> pages_{};  // the latest that are known to be safe during this trap
  std::size_t pages_checked_ = 0;
  bool has_board_pages_ = false;
  std::uintptr_t code_page_ = 0;  // one of them
};

}  // namespace presil::x86
