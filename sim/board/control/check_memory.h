// The memory of one control check, apart from the board's. Each engine has a region of its own, so
// an address tells whose burst it is. One byte can be marked to get an error response.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "models/fpga/engines.h"
#include "sim/board/stimulus/job.h"
#include "sim/rtl/adapter/operation_memory.h"

namespace presil::fpga::control {

class CheckMemory final : public rtl::Memory, public fpga::MemoryPort {
 public:
  struct Fault {
    std::uint64_t address = 0;
    bool is_in_write = false;
    rtl::Response response = rtl::Response::slave_error;
  };

  // `runs` are the operations that have been commanded, from the oldest on. The regions lie at a
  // random place within the board's memory.
  CheckMemory(const rtl::FpgaDesign& design, std::deque<rtl::OperationRun>& runs,
              const Params& params, stimulus::Random& random);

  [[nodiscard]] std::uint64_t region_of(Engine engine) const {
    return base_ + (static_cast<std::uint64_t>(engine) * region_bytes());
  }
  [[nodiscard]] std::uint64_t region_bytes() const { return bytes_.size() / rtl_engines.size(); }

  // Between operations, gives the regions that size and puts them just below the address of the
  // board's memory that has the most low zeros. Returns that, or nothing if the memory is too
  // small.
  std::optional<std::uint64_t> place_below_boundary(std::uint64_t region_bytes);
  // By whole pages, and no further than the regions are long.
  void move_up(std::uint64_t bytes) { base_ += bytes; }

  // The first burst that holds the byte gets the response, and its operation has a bus error.
  void plan(const Fault& fault) { fault_ = fault; }
  [[nodiscard]] bool has_planned_fault() const { return fault_.has_value(); }

  std::span<std::byte> resolve(std::uint64_t address) override;
  std::uint32_t latency_cycles() override { return 1; }

  rtl::ErrorResponse on_request(const rtl::Burst& burst, bool writes) override;
  const std::byte* for_reading(Range addresses) override;
  void set_age_of_data(std::uint64_t cycles) override { logged_.set_age_of_data(cycles); }
  bool write(std::uint64_t address, std::span<const std::byte> bytes) override;

 private:
  // Serves the operation that has an operand there, or else the oldest that has not ended.
  void choose_operation(std::uint64_t address);

  std::deque<rtl::OperationRun>& runs_;
  rtl::OperationMemory logged_;
  std::vector<std::byte> bytes_;
  std::uint64_t memory_bytes_;
  std::uint64_t base_ = memory_base;
  std::optional<Fault> fault_;
};

}  // namespace presil::fpga::control
