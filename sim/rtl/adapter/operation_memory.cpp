#include "sim/rtl/adapter/operation_memory.h"

#include <fmt/core.h>

#include <algorithm>

namespace presil::rtl {

using fpga::page_bytes;

bool is_in_page_of_operand(const fpga::Operation& operation, std::uint64_t address) {
  const auto holds = [page = address / page_bytes](const fpga::Operand& operand) {
    return page >= operand.address / page_bytes &&
           page * page_bytes < operand.address + operand.extent();
  };
  return holds(operation.output) || std::ranges::any_of(operation.inputs(), holds);
}

void OperationMemory::serve(OperationRun* run) {
  run_ = run;
  written_page_.reset();
}

ErrorResponse OperationMemory::on_request(const Burst& burst, bool writes) {
  if (diverted_ != nullptr) return diverted_->on_request(burst, writes);
  if (run_ == nullptr) {
    broken("idle", fmt::format("m_axi_{}valid asks for {:#x} while no operation is running",
                               writes ? "aw" : "ar", burst.start));
  }
  run_->last_transfer = design_.cycle();
  (writes ? run_->beats_written : run_->beats_read) += burst.beats;
  if (!writes && !run_->stray_read && !is_in_page_of_operand(run_->operation, burst.start)) {
    run_->stray_read = {burst.start, design_.cycle()};
  }
  return {};
}

const std::byte* OperationMemory::page_of(std::uint64_t address) {
  const std::span<std::byte> page = run_->memory->resolve(address - (address % page_bytes));
  run_->result.bus_error |= page.empty();
  return page.empty() ? nullptr : page.data();
}

const std::byte* OperationMemory::for_reading(Range addresses) {
  if (diverted_ != nullptr) return diverted_->for_reading(addresses);
  run_->last_transfer = design_.cycle();
  const std::byte* bytes = page_of(addresses.begin);
  if (bytes == nullptr) return nullptr;
  bytes += addresses.begin % page_bytes;
  for (const OperationRun& run : runs_) {
    if (!run.log.has_any_in(addresses)) continue;
    if (bytes != merged_.data()) std::copy_n(bytes, addresses.size(), merged_.begin());
    run.log.copy_written(addresses, merged_.data());
    bytes = merged_.data();
  }
  return bytes;
}

void OperationMemory::set_age_of_data(std::uint64_t cycles) {
  if (diverted_ != nullptr) return diverted_->set_age_of_data(cycles);
  age_of_data_ = cycles;
}

bool OperationMemory::write(std::uint64_t address, std::span<const std::byte> bytes) {
  if (diverted_ != nullptr) return diverted_->write(address, bytes);
  if (written_page_ != address / page_bytes) {
    written_page_ = address / page_bytes;
    has_written_page_ = page_of(address) != nullptr;
  }
  run_->last_transfer = design_.cycle();
  run_->log.write(address, bytes, design_.cycle() - age_of_data_);
  return has_written_page_;
}

}  // namespace presil::rtl
