// The program's accesses to the register page, and its waiting between them.
#pragma once

#include "sim/board/checks/inherited_activation.h"
#include "sim/board/checks/register_races.h"
#include "sim/board/device/board.h"
#include "sim/board/device/poll_watch.h"

namespace presil::fpga {

class RegisterPort final : public Registers {
 public:
  explicit RegisterPort(Board& board);

  // A wide access goes to one register after another, in ascending order.
  void load(std::uint64_t offset, std::span<std::byte> bytes) override;
  void store(std::uint64_t offset, std::span<const std::byte> bytes) override;

  // True if the sleep is part of a poll, and so need not be slept.
  bool sleep(std::uint64_t ns);

  // The writes that need no answer: those that only store a value, while no engine runs.
  [[nodiscard]] link::Posting posting() const;
  [[nodiscard]] bool allows_posting() const;
  // The reads that need no answer, just after an access of the latest request.
  link::Forecast take_forecast();

 private:
  std::uint64_t read(std::uint32_t offset, std::uint32_t bytes);
  void check_alignment(std::uint32_t offset, std::size_t bytes);
  void follow_caller();
  [[nodiscard]] bool shows_each_access() const;
  [[nodiscard]] bool pending() const;
  [[nodiscard]] std::string describe(std::uint32_t offset, std::uint64_t value,
                                     std::uint32_t bytes) const;
  [[nodiscard]] Finding hang(std::uint32_t offset, std::uint64_t value, std::uint32_t bytes) const;

  Board& board_;
  PollWatch polls_;
  std::optional<std::uint32_t> latest_access_;     // its offset, until the next forecast
  bool has_just_started_ = false;                  // did that access start an operation?
  std::optional<RegisterRaces> races_;             // with checks
  std::optional<InheritedActivation> activation_;  // likewise
  std::optional<PollWatch::Seconds> timeout_;
  std::uint64_t last_interrupt_ = 0;  // the latest nonzero value read, and by whom
  std::uint64_t last_interrupt_activity_ = 0;
  Origin last_interrupt_origin_;
};

}  // namespace presil::fpga
