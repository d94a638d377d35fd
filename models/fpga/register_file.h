// What the registers hold, and what an access does to them. The caller has checked each access
// against the map.
#pragma once

#include <utility>
#include <variant>

#include "models/fpga/core.h"
#include "models/fpga/decode.h"

namespace presil::fpga {

// The bits of a register that an access covers.
constexpr std::uint64_t lanes_of(std::uint32_t offset, std::uint32_t bytes) {
  return ~std::uint64_t{0} >> (64 - 8 * bytes) << offset % 8 * 8;
}

class RegisterFile {
 public:
  explicit RegisterFile(Interface interface) : interface_(interface) {
    values_.at(offset_of("HARDWARE_STATUS")) = design_revision;
    values_.at(offset_of("SCALE_PARAMETER")) = scale_after_restart;
  }

  [[nodiscard]] std::uint64_t commands() const { return commands_; }
  std::uint64_t peek(std::uint32_t offset) { return values_.at(offset); }

  void complete(const Result& result) {
    values_.at(offset_of("INTERRUPT")) |= result.interrupt;
    values_.at(offset_of("SCALE_PARAMETER")) = result.scale;
    values_.at(offset_of("HARDWARE_STATUS")) =
        design_revision | pack("HARDWARE_STATUS.bus_error", result.bus_error ? 1 : 0);
  }

  // The core, if there is one, answers for registers that hold no result.
  std::uint64_t read(const Register& target, std::uint32_t offset, std::uint32_t bytes,
                     Core* core) {
    std::uint64_t& held = values_.at(offset);
    std::uint64_t value = held;
    if (target.access == Access::read_clears) {
      held &= ~lanes_of(offset, bytes);
    } else if (target.access != Access::write_restarts && core != nullptr) {
      value = core->read(target.offset).value_or(held);
    }
    return (value & lanes_of(offset, bytes)) >> offset % 8 * 8;
  }

  // For a command, gives its operation or why it cannot be carried out.
  std::optional<std::variant<Operation, Finding>> write(const Register& target,
                                                        const RegisterWrite& access) {
    std::uint64_t& held = values_.at(access.offset);
    const std::uint64_t lanes = lanes_of(access.offset, access.bytes);
    held = (held & ~lanes) | (access.value << access.offset % 8 * 8 & lanes);
    if (target.access == Access::write_restarts) {
      held = scale_after_restart;
      restart_scale_ = true;
    }
    if (target.access != Access::command || access.offset != target.offset) return std::nullopt;
    auto decoded = decode(interface_, target.block, values_);
    if (auto* operation = std::get_if<Operation>(&decoded)) {
      operation->number = ++commands_;
      operation->restarts_scale = std::exchange(restart_scale_, false);
    }
    return decoded;
  }

 private:
  Interface interface_;
  RegisterValues values_;
  bool restart_scale_ = false;
  std::uint64_t commands_ = 0;
};

}  // namespace presil::fpga
