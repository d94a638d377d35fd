#include "sim/board/control/check_memory.h"

#include <bit>

namespace presil::fpga::control {
namespace {

constexpr std::uint64_t usual_region_bytes = 64 << 10;

std::optional<std::uint32_t> beat_that_holds(rtl::Burst burst, std::uint64_t address) {
  for (std::uint32_t beat = 0; burst.beats_left != 0; ++beat) {
    if (address >= burst.beat().begin && address < burst.beat().end) return beat;
    burst.advance();
  }
  return std::nullopt;
}

}  // namespace

CheckMemory::CheckMemory(const rtl::FpgaDesign& design, std::deque<rtl::OperationRun>& runs,
                         const Params& params, stimulus::Random& random)
    : runs_(runs),
      logged_(design, runs),
      bytes_(rtl_engines.size() * usual_region_bytes),
      memory_bytes_(params.memory_bytes) {
  const std::uint64_t spare_bytes =
      params.memory_bytes - std::min(params.memory_bytes, bytes_.size());
  base_ += random() % (spare_bytes / page_bytes + 1) * page_bytes;
}

std::optional<std::uint64_t> CheckMemory::place_below_boundary(std::uint64_t region_bytes) {
  const std::uint64_t bytes = rtl_engines.size() * region_bytes;
  if (memory_bytes_ < 4 * bytes) return std::nullopt;
  const std::uint64_t boundary = memory_base + std::bit_floor(memory_bytes_ - bytes);
  bytes_.resize(bytes);
  base_ = boundary - bytes;
  return boundary;
}

std::span<std::byte> CheckMemory::resolve(std::uint64_t address) {
  if (address < base_ || address >= base_ + bytes_.size()) return {};
  return std::span(bytes_).subspan(address - base_);
}

void CheckMemory::choose_operation(std::uint64_t address) {
  rtl::OperationRun* chosen = nullptr;
  for (rtl::OperationRun& run : runs_) {
    if (run.state == rtl::OperationRun::State::ended) continue;
    if (chosen == nullptr || rtl::is_in_page_of_operand(run.operation, address)) chosen = &run;
  }
  logged_.serve(chosen);
}

rtl::ErrorResponse CheckMemory::on_request(const rtl::Burst& burst, bool writes) {
  choose_operation(burst.start);
  logged_.on_request(burst, writes);
  if (!fault_ || fault_->is_in_write != writes) return {};
  const std::optional<std::uint32_t> beat = beat_that_holds(burst, fault_->address);
  if (!beat) return {};
  const rtl::ErrorResponse error{fault_->response, *beat};
  fault_.reset();
  logged_.served()->result.bus_error = true;
  return error;
}

const std::byte* CheckMemory::for_reading(Range addresses) {
  choose_operation(addresses.begin);
  return logged_.for_reading(addresses);
}

bool CheckMemory::write(std::uint64_t address, std::span<const std::byte> bytes) {
  choose_operation(address);
  return logged_.write(address, bytes);
}

}  // namespace presil::fpga::control
