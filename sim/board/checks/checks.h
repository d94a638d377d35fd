// The checks on a driver's use of memory. Each method is told of an event before it takes effect.
#pragma once

#include <unordered_map>

#include "models/fpga/params.h"
#include "sim/board/checks/cache_history.h"
#include "sim/board/checks/unwritten.h"
#include "sim/board/memory/buffer_table.h"

namespace presil::fpga {

// The whole cache lines that hold those bytes.
Range lines_of(Range bytes);

// The first stale bytes that the CPU's read of `range` is sure to use, or none.
Range stale_bytes_read(const Buffer& buffer, Range range, link::BytesUsed used);

class Checks {
 public:
  Checks(const BufferTable& buffers, Interface interface, Report report)
      : buffers_(buffers), interface_(interface), report_(std::move(report)) {}

  void on_allocate(Buffer& buffer);
  void on_free(const Buffer& buffer) { states_.erase(buffer.allocation().number); }
  void on_flush(const Buffer& buffer, Range range, const Origin& origin);
  void on_flush_during(const Job& job, Buffer& buffer, Range range);
  // `pending` is an operation that writes there, if the program has not seen its end.
  void on_invalidate(Buffer& buffer, Range range, const Origin& origin, const Job* pending);
  // Returns whether the CPU had flushed all of the inputs.
  bool on_start(const Job& job);
  // For such an operation, if the CPU has run since.
  void on_finish(const Job& job);
  void on_cpu_write(const Buffer& buffer, Range range);
  // For each operation whose end the program has not seen.
  void on_cpu_write_during(const Job& job, const Buffer& buffer, Range range);

  // Returns whether the read was a finding.
  bool on_cpu_read(const Buffer& buffer, Range range, link::BytesUsed used);

 private:
  struct State {
    Unwritten unwritten;
    CacheHistory history;
    std::uint64_t layers_since_flush = 0;  // that have read it
  };

  State& state_of(const Buffer& buffer) { return states_.at(buffer.allocation().number); }
  bool check_input(const Operation& operation, const Operand& input, Buffer& buffer);
  void check_lines_at_ends(const Job& job, Buffer& output);
  void report_shared_line(const Job& job, const Buffer& output, Range dirty, std::string_view deed);
  void report_unflushed(Buffer& buffer, Range range, const std::string& action,
                        std::string_view rule, std::string fix);

  const BufferTable& buffers_;
  Interface interface_;
  Report report_;
  std::unordered_map<std::uint64_t, State> states_;
  std::uint64_t last_operation_ = 0;
};

}  // namespace presil::fpga
