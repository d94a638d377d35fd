// Faults on the register page and on protected pages of buffers.
#pragma once

#include <unordered_map>

#include "sim/board/device/mappings.h"
#include "sim/board/device/register_port.h"
#include "sim/client/x86_64/run_ahead.h"

namespace presil::fpga {

class Traps final : private x86::Device {
 public:
  Traps(Board& board, const Mappings& mappings, RegisterPort& registers)
      : board_(board), mappings_(mappings), registers_(registers) {}

  // True if the program may go on.
  bool handle(std::uintptr_t address, ucontext_t& context);

 private:
  [[nodiscard]] Owner owner_of(std::uintptr_t address) const override;
  void begin_access(std::uintptr_t pc) override { board_.caller().go_on_to(pc); }
  bool load(std::uintptr_t address, std::span<std::byte> bytes, bool exact) override;
  bool store(std::uintptr_t address, std::span<const std::byte> bytes) override;

  struct Located {
    Buffer* buffer = nullptr;
    Range range;
  };
  [[nodiscard]] Located locate(std::uintptr_t address, std::size_t bytes) const;
  bool reads_stale(const Located& at, bool exact);
  bool afford_trap();
  void open_for_writing(const Located& at);
  void explain_crash(std::uintptr_t address, bool writes);

  Board& board_;
  const Mappings& mappings_;
  RegisterPort& registers_;
  x86::Executor executor_;
  x86::RunAhead run_ahead_{executor_, *this};
  std::unordered_map<std::uintptr_t, std::uint32_t> harmless_traps_;  // by instruction
  std::uint64_t exact_stores_ = 0;
  std::uint64_t exact_stores_activity_ = 0;
  Range opened_;  // the program's addresses that were opened last
};

}  // namespace presil::fpga
