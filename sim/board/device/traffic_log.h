// The lines of --log: what the program asks of the device, decoded.
#pragma once

#include <fmt/core.h>

#include "sim/board/device/caller.h"
#include "sim/board/memory/buffer_table.h"

namespace presil::fpga {

class TrafficLog {
 public:
  TrafficLog(Caller& caller, const BufferTable& buffers, std::function<std::uint64_t()> now_ns)
      : caller_(caller),
        buffers_(buffers),
        now_ns_(std::move(now_ns)),
        enabled_(caller.reporter().settings().log != LogMode::off) {}

  // `text` makes the line, and is called only when the log is on.
  template <typename Text>
  void call(Text text) {
    if (enabled_) write(text(), caller_.stack());
  }
  template <typename Text>
  void event(Text text) {
    if (enabled_) write(text(), {});
  }

  // "buffer 2", "buffer 2+64" or "0x1234".
  [[nodiscard]] std::string place(Space space, std::uint64_t address) const;
  // " <buffer 2>" for each physical address that the register's value holds.
  [[nodiscard]] std::string buffers_in(std::uint64_t value) const;
  [[nodiscard]] std::string describe(const Operation& operation) const;

 private:
  void write(const std::string& text, const Stack& stack);

  Caller& caller_;
  const BufferTable& buffers_;
  std::function<std::uint64_t()> now_ns_;
  bool enabled_;
};

}  // namespace presil::fpga
