// What the registers hold, and what an access does to them. The caller has checked each access
// against the map.
#pragma once

#include <utility>
#include <variant>

#include "models/fpga/core.h"
#include "models/fpga/engines.h"

namespace presil::fpga {

class RegisterFile {
 public:
  explicit RegisterFile(Interface interface) : interface_(interface) {
    values_.at(offset_of("HARDWARE_STATUS")) = design_revision;
    values_.at(offset_of("SCALE_PARAMETER")) = scale_after_restart;
  }

  // These have no side effects.
  [[nodiscard]] bool interrupt_is_raised() const { return values_["INTERRUPT"] != 0; }
  std::uint64_t peek(std::uint32_t offset, std::uint32_t bytes) {
    return part_of(values_.at(offset), offset, bytes);
  }
  bool would_change(const RegisterWrite& access) {
    return peek(access.offset, access.bytes) != access.value;
  }
  void store(const RegisterWrite& access) {
    std::uint64_t& held = values_.at(access.offset);
    const std::uint64_t lanes = lanes_of(access.offset, access.bytes);
    held = (held & ~lanes) | ((access.value << first_bit(access.offset)) & lanes);
  }

  void complete(const Result& result) {
    values_.at(offset_of("INTERRUPT")) |= result.interrupt;
    values_.at(offset_of("SCALE_PARAMETER")) = result.scale;
    values_.at(offset_of("HARDWARE_STATUS")) = hardware_status(result.bus_error);
  }

  // The core answers, if there is one and it has an answer.
  std::uint64_t read(const Register& target, std::uint32_t offset, std::uint32_t bytes,
                     Core* core) {
    const std::uint64_t lanes = lanes_of(offset, bytes);
    std::uint64_t& held = values_.at(offset);
    const std::uint64_t value =
        core != nullptr ? core->read(target.offset, lanes).value_or(held) : held;
    if (target.access == Access::read_clears) held &= ~lanes;
    return part_of(value, offset, bytes);
  }

  // True if it is a command, which the caller then takes.
  [[nodiscard]] bool write(const Register& target, const RegisterWrite& access) {
    store(access);
    if (target.access == Access::write_restarts) {
      values_.at(access.offset) = scale_after_restart;
      restart_scale_ = true;
    }
    return target.access == Access::command && access.offset == target.offset;
  }

  // The operation that a write to that command register starts, or why it cannot be carried out.
  Decoded take_command(const Register& command) {
    const Engine engine = engine_started_by(command, values_.at(command.offset));
    Decoded decoded = info(engine).decode(interface_, values_);
    if (auto* operation = std::get_if<Operation>(&decoded)) {
      operation->number = ++commands_;
      operation->engine = engine;
      operation->name = info(engine).name;
      operation->interrupt_bit = info(engine).interrupt_bit;
      operation->restarts_scale = std::exchange(restart_scale_, false);
    }
    return decoded;
  }

 private:
  static unsigned first_bit(std::uint32_t offset) { return 8 * (offset % register_bytes); }

  // The bits of a register that an access covers.
  static std::uint64_t lanes_of(std::uint32_t offset, std::uint32_t bytes) {
    const std::uint64_t low_bytes = ~std::uint64_t{0} >> (8 * (register_bytes - bytes));
    return low_bytes << first_bit(offset);
  }

  static std::uint64_t part_of(std::uint64_t value, std::uint32_t offset, std::uint32_t bytes) {
    return (value & lanes_of(offset, bytes)) >> first_bit(offset);
  }

  Interface interface_;
  RegisterValues values_;
  bool restart_scale_ = false;
  std::uint64_t commands_ = 0;
};

}  // namespace presil::fpga
