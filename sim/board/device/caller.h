// The program's side of the call in progress: its stack, its memory, and its findings.
#pragma once

#include <span>

#include "models/base/finding.h"
#include "sim/board/device/unwinder.h"
#include "sim/client/hooks/bridge.h"
#include "sim/session/reporter.h"

namespace presil::fpga {

class Caller {
 public:
  Caller(bridge::Host& host, Reporter& reporter) : host_(host), reporter_(reporter) {}

  // `trap` is the program's state at one, or null for a call.
  void begin(const ucontext_t* trap) {
    ++entries_;
    trap_ = trap;
    go_on_to(trap != nullptr ? trap->uc_mcontext.gregs[REG_RIP] : 0);
  }
  // A further access within the same trap.
  void go_on_to(std::uintptr_t pc) {
    pc_ = pc;
    stack_ = nullptr;
  }

  [[nodiscard]] std::uintptr_t pc() const { return pc_; }
  [[nodiscard]] std::uint64_t entries() const { return entries_; }  // traps and calls so far
  [[nodiscard]] pid_t thread() const { return host_.thread; }
  [[nodiscard]] bool single_threaded() const { return *host_.single_threaded != 0; }
  [[nodiscard]] bridge::Host& host() const { return host_; }
  [[nodiscard]] Reporter& reporter() const { return reporter_; }

  // Unwinds on first use.
  const Stack& stack();

  void report(Finding finding);
  // For a finding after which the board cannot go on. Throws RunEnded.
  [[noreturn]] void end_run(Finding finding);

  // False for an address that the program itself could not access.
  bool read(std::uintptr_t address, std::span<std::byte> bytes) const;
  bool write(std::uintptr_t address, std::span<const std::byte> bytes) const;

 private:
  [[nodiscard]] bool is_near_the_call(std::uintptr_t address, std::size_t bytes) const;

  bridge::Host& host_;
  Reporter& reporter_;
  std::uint64_t entries_ = 0;
  std::uintptr_t pc_ = 0;
  const ucontext_t* trap_ = nullptr;
  Unwinder unwinder_{&host_};
  const Stack* stack_ = nullptr;
};

struct RunEnded {};

}  // namespace presil::fpga
