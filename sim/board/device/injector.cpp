#include "sim/board/device/injector.h"

#include <utility>

#include "sim/board/checks/messages.h"

namespace presil::fpga {
namespace {

Range output_pages(const Operation& operation) {
  return range_at(operation.output.address, operation.output.extent()).pages();
}

}  // namespace

void Injector::on_start(const Operation& operation, Platform& platform) {
  silenced_by_.reset();
  platform.set_extra_memory_latency(strike(Fault::slow_memory, operation.number).value_or(0));
  if (!strike(Fault::bus_error, operation.number)) return;
  refused_.push_back(operation);
  const Range pages = output_pages(operation);
  platform.forget(pages.begin, pages.size());
}

bool Injector::refuses(std::uint64_t address) const {
  return std::ranges::any_of(refused_, [&](const Operation& operation) {
    return holds(output_pages(operation), address);
  });
}

void Injector::flip_bit(const Operation& operation, Buffer& output) {
  const Operand& operand = operation.output;
  const auto random = [&](unsigned use) {
    return plan_.random(Fault::bit_flip, operation.number, use);
  };
  const std::uint64_t offset = operand.address - output.allocation().physical.begin +
                               random(1) % operand.rows * operand.pitch_bytes +
                               random(2) % operand.row_bytes;
  const unsigned bit = random(3) % 8;
  if (offset >= output.all().end) return;
  output.device_view()[offset] ^= std::byte{1} << bit;
  caller_.reporter().say(
      Channel::note,
      fmt::format("flipped bit {} of byte {} of {}", bit, offset, output.allocation().name()), {});
}

void Injector::on_finish(const Operation& operation, Buffer* output, std::uint64_t now_ns) {
  const std::uint64_t number = operation.number;
  if (std::erase_if(refused_, [&](const Operation& it) { return it.number == number; }) != 0) {
    silenced_by_ = Fault::bus_error;
    hidden_bits_ |= operation.interrupt_bit;
    return;
  }
  if (strike(Fault::lost_interrupt, number)) {
    silenced_by_ = Fault::lost_interrupt;
    hidden_bits_ |= operation.interrupt_bit;
  } else if (const auto us = strike(Fault::late_interrupt, number)) {
    late_.push_back({operation.interrupt_bit, now_ns + *us * 1000});
    hidden_bits_ |= operation.interrupt_bit;
  } else {
    hidden_bits_ &= ~operation.interrupt_bit;
  }
  if (output != nullptr && operation.output.extent() > 0 && strike(Fault::bit_flip, number)) {
    flip_bit(operation, *output);
  }
}

std::uint64_t Injector::interrupts(std::uint64_t raised, std::uint64_t now_ns) {
  raised &= ~std::exchange(hidden_bits_, 0);
  std::erase_if(late_, [&](const Late& late) {
    if (late.due_ns <= now_ns) raised |= late.bit;
    return late.due_ns <= now_ns;
  });
  return raised;
}

std::optional<std::uint64_t> Injector::late_until_ns() const {
  if (late_.empty()) return std::nullopt;
  return std::ranges::min(late_, {}, &Late::due_ns).due_ns;
}

}  // namespace presil::fpga
