// The chip's printf buffer, and the host's reader of it.
//
// A record has no mark that it is complete. One whose arguments the kernel fills in itself counts
// as complete once its core has claimed another, met a barrier, ended, or run a whole turn more.
#pragma once

#include <cstdarg>
#include <map>

#include "host/printf/reader.h"
#include "host/printf/service_buffer.h"
#include "models/mlu/core/machine.h"
#include "sim/session/reporter.h"

namespace presil::mlu {

class Console {
 public:
  // There is one in a process; kernels find it by themselves.
  Console(Machine& machine, Reporter& reporter);

  void print(const Core& core, const char* format, std::va_list arguments);
  const std::byte* claim(const Core& core, std::uint32_t bytes);

  // Prints the records that are complete.
  void flush();
  void flush_all() { print_up_to(buffer_.records().size()); }
  // Prints all, empties the buffer, and returns how many records did not fit.
  std::uint32_t end_launch();

 private:
  struct Claim {
    std::size_t offset;
    std::uint64_t epoch;
  };

  void print_up_to(std::size_t end);
  [[nodiscard]] std::size_t readable(const char* address) const;

  Machine& machine_;
  Reporter& reporter_;
  device_printf::ServiceBuffer buffer_;
  device_printf::Reader reader_;
  std::map<const Core*, Claim> open_;
};

}  // namespace presil::mlu
