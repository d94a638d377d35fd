#include "sim/board/soc/injector.h"

namespace presil::soc_board {

using fpga::Fault;

rtl::Memory& Injector::watch(rtl::Memory& memory) {
  if (plan_.faults().empty()) return memory;
  return memories_.emplace_back(*this, memory);
}

std::uint64_t Injector::begin_operation(std::uint64_t number) {
  operation_ = number;
  has_bus_error_.reset();
  has_written_ = has_interrupted_ = has_lost_interrupt_ = false;
  return strike(Fault::slow_memory, number).value_or(0);
}

std::optional<std::uint64_t> Injector::delay_of_interrupt() {
  constexpr std::uint64_t ns_per_us = 1000;
  if (std::exchange(has_interrupted_, true)) return 0;
  has_lost_interrupt_ = strike(Fault::lost_interrupt, operation_).has_value();
  if (has_lost_interrupt_) return std::nullopt;
  return strike(Fault::late_interrupt, operation_).value_or(0) * ns_per_us;
}

bool Injector::refuses_bursts() {
  if (!has_bus_error_) has_bus_error_ = strike(Fault::bus_error, operation_).has_value();
  return *has_bus_error_;
}

void Injector::flip_bit(std::uint64_t address, std::span<std::byte> bytes) const {
  const std::size_t index = plan_.random(Fault::bit_flip, operation_, 1) % bytes.size();
  const unsigned bit = plan_.random(Fault::bit_flip, operation_, 2) % 8;
  bytes[index] ^= std::byte{1} << bit;
  caller_.reporter().say(Channel::note,
                         fmt::format("flipped bit {} of {}", bit, board_.place_of(address + index)),
                         {});
}

const std::byte* Injector::FaultyMemory::for_reading(Range addresses) {
  return injector_.refuses_bursts() ? nullptr : memory_.for_reading(addresses);
}

bool Injector::FaultyMemory::write(std::uint64_t address, std::span<const std::byte> bytes) {
  if (injector_.refuses_bursts()) return false;
  if (std::exchange(injector_.has_written_, true) ||
      !injector_.strike(Fault::bit_flip, injector_.operation_)) {
    return memory_.write(address, bytes);
  }
  std::vector<std::byte> flipped(bytes.begin(), bytes.end());
  injector_.flip_bit(address, flipped);
  return memory_.write(address, flipped);
}

}  // namespace presil::soc_board
