// The processes of the run that have joined the board.
#pragma once

#include <deque>
#include <optional>

#include "sim/board/processes/address_space.h"
#include "util/os/shared_segment.h"

namespace presil::fpga {

// An exec ends one, and the new program joins as another.
struct Process {
  std::uint32_t id = 0;      // in requests; counts from 1
  std::uint32_t parent = 0;  // that it was forked from, or 0
  std::uint32_t number = 0;  // for the user; only those that use the board get one
  std::string program;
  std::optional<SharedSegment> mailbox;  // until its end is noticed
  bool has_exited = false;               // it has called exit(), and may still be running
  AddressSpace space;
  std::unordered_map<std::uint32_t, std::shared_ptr<const Thread>> threads;

  [[nodiscard]] bool is_running() const { return mailbox && mailbox->mappings() > 1; }
};

// Each method may throw Error.
class ProcessTable {
 public:
  Process& join(int mailbox_segment, std::string program);
  // `is_exact` is false if the child has run unknown for a while.
  Process& fork(const Process& parent, int mailbox_segment, bool is_exact);

  Process& at(std::uint32_t id);
  // Those whose end has not been noticed.
  [[nodiscard]] const std::vector<Process*>& live() const { return live_; }
  [[nodiscard]] bool any_has(const Buffer& buffer) const;
  // Returns the buffers that it still had.
  std::vector<Buffer*> remove(Process& process);

  std::shared_ptr<const Thread> thread_of(Process& process, const link::Thread& thread);

  void guards_changed(const Buffer& buffer, Range offsets);
  // Returns once every process but that one has brought its pages' protection up to date.
  void update_all_but(const Process* caller, const link::Link& link);

 private:
  std::deque<Process> all_;
  std::vector<Process*> live_;
  std::uint32_t numbered_ = 0;
};

}  // namespace presil::fpga
