// The program's side of the request in progress: its thread, its stack, its memory and its
// findings.
#pragma once

#include <span>

#include "sim/board/processes/process_table.h"
#include "sim/board/processes/stack_table.h"
#include "sim/session/reporter.h"

namespace presil::fpga {

class Caller {
 public:
  Caller(link::Link& link, Reporter& reporter);

  // Throws Error for a request that no client would make.
  void begin(const link::Request& request);
  // For work that no request has asked for.
  void begin_alone();

  [[nodiscard]] const link::Request& request() const { return request_; }
  [[nodiscard]] std::span<const std::byte> payload() const;
  // The answer's bytes, where they are a load's.
  [[nodiscard]] std::span<std::byte> loaded_bytes() const;

  [[nodiscard]] Process* process() const { return process_; }  // null before it has joined
  [[nodiscard]] AddressSpace& space() const;
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] std::uint64_t entries() const { return entries_; }  // traps and calls so far

  [[nodiscard]] link::Link& link() const { return link_; }
  [[nodiscard]] Reporter& reporter() const { return reporter_; }
  ProcessTable& processes() { return processes_; }
  StackTable& stacks() { return stacks_; }

  // A finding without a stack gets the caller's, and its thread.
  void report(Finding finding);
  [[nodiscard]] Finding signed_by_caller(Finding finding) const;
  // For a finding after which the board cannot go on. Throws FinalFinding.
  [[noreturn]] void end_run(Finding finding) const;
  // Has there been a new error since the last call of this?
  bool take_new_error() { return std::exchange(has_new_error_, false); }

  // Each prints a line with the caller's source lines, and with its process and thread unless both
  // are the first.
  void note(const std::string& text) const;
  void log(const std::string& time, const std::string& text) const;

  // The process does it when it gets the answer, and says so if the address is bad.
  void copy_out(std::uint64_t address, std::span<const std::byte> bytes);

 private:
  link::Link& link_;
  Reporter& reporter_;
  ProcessTable processes_;
  StackTable stacks_;
  link::Request request_;
  Process* process_ = nullptr;
  std::shared_ptr<const Thread> thread_;
  Origin origin_;
  std::uint64_t entries_ = 0;
  std::size_t answer_bytes_ = 0;
  bool has_new_error_ = false;
};

}  // namespace presil::fpga
