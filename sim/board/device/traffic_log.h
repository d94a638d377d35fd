// The lines of --log: what the program asks of the device, decoded.
#pragma once

#include <fmt/core.h>

#include "sim/board/memory/buffer_table.h"
#include "sim/board/processes/caller.h"

namespace presil::fpga {

// "buffer 2", "buffer 2+64" or "0x1234".
std::string place(const BufferMap& buffers, std::uint64_t address);

class TrafficLog {
 public:
  TrafficLog(Caller& caller, const BufferTable& buffers, std::function<std::uint64_t()> now_ns)
      : caller_(caller),
        buffers_(buffers),
        now_ns_(std::move(now_ns)),
        enabled_(caller.reporter().settings().log != LogMode::off) {}

  [[nodiscard]] bool is_on() const { return enabled_; }

  // `text` makes the line, and is called only when the log is on.
  template <typename Text>
  void call(Text text) {
    if (enabled_) caller_.log(time(), text());
  }
  template <typename Text>
  void event(Text text) {
    if (enabled_) caller_.reporter().say(Channel::log, time() + text(), {});
  }

  // " <buffer 2>" for each physical address that the register's value holds.
  [[nodiscard]] std::string buffers_in(std::uint64_t value) const;
  [[nodiscard]] std::string describe(const Operation& operation) const;

 private:
  [[nodiscard]] std::string time() const;

  Caller& caller_;
  const BufferTable& buffers_;
  std::function<std::uint64_t()> now_ns_;
  bool enabled_;
};

}  // namespace presil::fpga
