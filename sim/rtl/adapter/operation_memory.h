// Memory as a design on a Paddle board sees it. Each write goes to the log of the running
// operation, and each read sees the logs on top of the board's memory. So the design reads its own
// writes, and the model still finds the inputs of an operation that works in place.
#pragma once

#include <array>
#include <deque>

#include "sim/rtl/adapter/fpga_design.h"
#include "sim/rtl/adapter/operation_run.h"

namespace presil::rtl {

bool is_in_page_of_operand(const fpga::Operation& operation, std::uint64_t address);

class OperationMemory final : public Memory {
 public:
  // `runs` are those whose logs are not in memory yet, from the oldest on.
  OperationMemory(const FpgaDesign& design, const std::deque<OperationRun>& runs)
      : design_(design), runs_(runs) {}

  // Whose bursts they are from now on. With none, a burst throws FinalFinding.
  void serve(OperationRun* run);
  [[nodiscard]] OperationRun* served() const { return run_; }

  // While it is not null, that memory gets every access in this one's place.
  void divert_to(Memory* other) { diverted_ = other; }

  ErrorResponse on_request(const Burst& burst, bool writes) override;
  const std::byte* for_reading(Range addresses) override;
  void set_age_of_data(std::uint64_t cycles) override;
  bool write(std::uint64_t address, std::span<const std::byte> bytes) override;

 private:
  // The first byte of the page that holds the address, or null after noting a bus error.
  const std::byte* page_of(std::uint64_t address);

  const FpgaDesign& design_;
  const std::deque<OperationRun>& runs_;
  OperationRun* run_ = nullptr;
  Memory* diverted_ = nullptr;
  std::optional<std::uint64_t> written_page_;  // the latest, by its number
  std::uint64_t age_of_data_ = 0;
  bool has_written_page_ = false;  // is there memory?
  std::array<std::byte, fpga::page_bytes> merged_{};
};

}  // namespace presil::rtl
