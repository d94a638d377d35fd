// Compares what a device writes to memory with what a reference wrote. The reference is always
// ahead, and may be so by several commands.
//
// What the reference writes between two register writes is a batch. The device may write a batch's
// bytes in any order and in any bursts, and may put other values there first. But each byte must
// come to have the batch's value, before it gets that of a later batch.
#pragma once

#include <deque>

#include "sim/board/memory/origin.h"
#include "sim/board/soc/description/board_file.h"
#include "traces/bytes/sparse_bytes.h"

namespace presil::soc_board {

class WriteComparison {
 public:
  // The command that the writes belong to.
  struct Cause {
    std::uint64_t operation = 0;
    fpga::Origin origin;
  };
  // For findings, such as "the RTL of scaler" and "the model".
  struct Names {
    std::string device;
    std::string reference;
  };
  // Gets each byte that was missing or wrong.
  using Repair = std::function<void(std::uint64_t address, std::byte value)>;

  // The board must outlive it.
  WriteComparison(const Description& board, Names names)
      : board_(board), names_(std::move(names)) {}

  // ---- The reference.

  // Batch 1 has begun by itself.
  void begin_batch(Cause cause);
  void expect(std::uint64_t address, std::span<const std::byte> bytes);
  void expect_line(bool is_high);
  // It has had a command while its line was high and the device's low, so it may show one
  // interrupt where the device has several.
  void allow_more_interrupts() { may_hide_interrupts_ = true; }
  // Puts what the device has still to write over those bytes of memory, which lie in one page.
  void overlay(std::uint64_t address, std::span<std::byte> bytes) const;

  // ---- The device.

  // The bytes lie in one page. If the reference has not written all of them, this returns false
  // and does nothing.
  bool observe(std::uint64_t address, std::span<const std::byte> bytes, std::uint64_t cycle);
  // For bytes that observe() has refused for good.
  Finding observe_stray(std::uint64_t address, std::span<const std::byte> bytes,
                        std::uint64_t cycle, const Cause& cause);
  // Its interrupt line has risen. That ends a batch, if it did so for the reference. Gives a
  // finding too if the reference has no such interrupt.
  std::optional<Finding> observe_interrupt(std::uint64_t cycle, const Repair& repair = {});

  // ---- The verdict, on the batches before the one with that number.

  static constexpr std::uint64_t all = ~std::uint64_t{0};
  [[nodiscard]] bool is_met(std::uint64_t batch) const;
  // Has the device written each of their bytes, rightly or not?
  [[nodiscard]] bool is_answered(std::uint64_t batch) const;
  // Call it when the device can do no more about them. Gives the first that is not met, and then
  // takes them all as met.
  std::optional<Finding> judge(std::uint64_t batch, const Repair& repair = {});
  // Is just one not met, of a reference that ends each command's writes before it interrupts?
  [[nodiscard]] bool has_one_open_batch() const;
  [[nodiscard]] std::uint64_t missing_bytes() const;
  [[nodiscard]] std::size_t open_batches() const { return batches_.size(); }
  [[nodiscard]] std::uint64_t oldest_batch() const { return batches_.front().number; }
  // The device has settled with all of them met, so it may not write those bytes again.
  void forget_met_batches();

 private:
  enum class State : std::uint8_t { absent, missing, wrong, met };

  struct Page {
    std::array<std::byte, sparse_page_bytes> expected;
    std::array<std::byte, sparse_page_bytes> found;  // where it is wrong
    std::array<State, sparse_page_bytes> states{};
    std::size_t first_wrong = sparse_page_bytes;  // so far, and when that was written
    std::uint64_t cycle_of_first_wrong = 0;
  };
  struct Batch {
    std::uint64_t number;
    Cause cause;
    std::map<std::uint64_t, Page> pages;
    std::uint64_t missing = 0;  // bytes
    std::uint64_t wrong = 0;
    std::uint64_t interrupt = 0;  // the number of the one that ends it and it alone, or 0

    [[nodiscard]] bool is_met() const { return missing + wrong == 0; }
    void set_state(State& state, State next);
  };
  struct Holder {
    Batch* batch;
    Page* page;
  };

  void find_holders(std::uint64_t page);
  [[nodiscard]] const Holder* holder_of(std::size_t offset) const;
  [[nodiscard]] const Holder* holder_of_beat(std::size_t first,
                                             std::span<const std::byte> bytes) const;
  void drop_older_met_batches();
  [[nodiscard]] Finding describe(const Batch& batch) const;
  [[nodiscard]] Finding mismatch(const Cause& cause, std::string rule, std::string message) const;

  const Description& board_;
  Names names_;
  std::deque<Batch> batches_;  // those with any bytes
  std::uint64_t batch_count_ = 1;
  Cause cause_;

  std::optional<std::uint64_t> held_page_;  // the latest that the device has written to
  std::vector<Holder> holders_;             // of that page, the oldest first

  bool is_reference_high_ = false;
  bool has_risen_in_batch_ = false;
  bool may_hide_interrupts_ = false;
  bool writes_past_interrupts_ = false;  // then the two may raise unequal numbers of them
  std::uint64_t batches_since_interrupt_ = 0;
  std::uint64_t expected_interrupts_ = 0;
  std::uint64_t observed_interrupts_ = 0;
};

}  // namespace presil::soc_board
