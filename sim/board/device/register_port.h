// The program's accesses to the register page, and its waiting between them.
#pragma once

#include "sim/board/device/board.h"
#include "sim/board/device/poll_watch.h"

namespace presil::fpga {

class RegisterPort {
 public:
  explicit RegisterPort(Board& board);

  // A wide access goes to one register after another, in ascending order.
  void load(std::uint32_t offset, std::span<std::byte> bytes);
  void store(std::uint32_t offset, std::span<const std::byte> bytes);

  // True if the sleep is part of a poll, and so need not be slept.
  bool sleep(std::uint64_t ns);

  void on_fork() { polls_.on_fork(); }

 private:
  std::uint64_t read(std::uint32_t offset, std::uint32_t bytes);
  void check_alignment(std::uint32_t offset, std::size_t bytes);
  [[nodiscard]] bool pending() const;
  [[nodiscard]] std::string describe(std::uint32_t offset, std::uint64_t value,
                                     std::uint32_t bytes) const;
  [[nodiscard]] Finding hang(std::uint32_t offset, std::uint64_t value, std::uint32_t bytes) const;

  Board& board_;
  PollWatch polls_;
  std::optional<PollWatch::Seconds> timeout_;
  std::uint64_t last_interrupt_ = 0;  // the latest nonzero value read, and by whom
  std::uint64_t last_interrupt_activity_ = 0;
  std::uintptr_t last_interrupt_pc_ = 0;
};

}  // namespace presil::fpga
