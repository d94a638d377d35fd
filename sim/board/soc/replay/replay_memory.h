// The board's buffers in a replay, where there is no CPU and so no cache.
#pragma once

#include <deque>

#include "sim/board/soc/description/layout.h"
#include "sim/rtl/bus/memory.h"
#include "sim/session/reporter.h"

namespace presil::soc_board {

class ReplayMemory {
 public:
  using OnWrite = std::function<void(std::uint64_t address, std::span<const std::byte> bytes)>;

  // It starts as zeros. Throws Error.
  ReplayMemory(const Description& board, Reporter& reporter);

  // From that address to its page's end; or null.
  [[nodiscard]] std::byte* at(std::uint64_t address) const;
  // For a master, such as "scaler.m_axi". `on_write` comes before each write to a buffer.
  rtl::Memory& add_master(std::string name, OnWrite on_write);

 private:
  struct Buffer {
    Range addresses;
    std::unique_ptr<std::byte, void (*)(void*)> bytes;
  };

  class Master final : public rtl::Memory {
   public:
    Master(const ReplayMemory& memory, std::string name, OnWrite on_write)
        : memory_(memory), name_(std::move(name)), on_write_(std::move(on_write)) {}

    const std::byte* for_reading(Range addresses) override { return find(addresses, "reads"); }
    bool write(std::uint64_t address, std::span<const std::byte> bytes) override;

   private:
    [[nodiscard]] std::byte* find(Range addresses, std::string_view verb) const;

    const ReplayMemory& memory_;
    std::string name_;
    OnWrite on_write_;
  };

  Reporter& reporter_;
  std::vector<Buffer> buffers_;
  std::deque<Master> masters_;
};

}  // namespace presil::soc_board
