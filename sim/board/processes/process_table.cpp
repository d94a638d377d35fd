#include "sim/board/processes/process_table.h"

#include <algorithm>
#include <cstring>

#include "sim/board/link/waiting.h"
#include "sim/board/processes/damaged_link.h"
#include "sim/session/reporter.h"

namespace presil::fpga {
namespace {

constexpr std::size_t max_remembered_threads = 1024;
constexpr std::uint64_t liveness_interval_ns = 10'000'000;
constexpr int quiet_waits = 200;

// A process may be killed at any moment.
std::optional<SharedSegment> mailbox_at(int segment) {
  std::optional<SharedSegment> mailbox;
  try {
    mailbox = SharedSegment::attach(segment);
  } catch (const Error&) {
    return std::nullopt;
  }
  if (mailbox->size() != sizeof(link::Mailbox)) throw damaged_link();
  return mailbox;
}

// False if the process, or the run, has ended instead.
bool deliver(const Process& process, std::deque<link::Action>& actions, const link::Link& link) {
  if (!process.is_running()) return false;
  link::Mailbox& mailbox = *static_cast<link::Mailbox*>(process.mailbox->data());
  mailbox.action_count = move_actions(actions, mailbox.actions);
  const std::uint32_t earlier = mailbox.sent++;
  link::wake(mailbox.sent);
  for (int waits = 1;; ++waits) {
    link::sleep_on(mailbox.done, earlier, liveness_interval_ns);
    if (mailbox.done != earlier) return true;
    if (!process.is_running() || link.stop_board != 0) return false;
    if (waits != quiet_waits) continue;
    const std::string note = fmt::format(
        "note: the board waits for a process of {} that shares its buffers and seems to be stopped",
        process.program);
    Reporter::instance().say(Channel::note, note, {});
  }
}

}  // namespace

Process& ProcessTable::join(int mailbox_segment, std::string program) {
  Process& process = all_.emplace_back();
  process.id = all_.size();
  process.program = std::move(program);
  process.mailbox = mailbox_at(mailbox_segment);
  live_.push_back(&process);
  return process;
}

Process& ProcessTable::fork(const Process& parent, int mailbox_segment, bool is_exact) {
  Process& child = join(mailbox_segment, parent.program);
  child.parent = parent.id;
  child.space = parent.space;
  child.space.start_in_child(is_exact);
  return child;
}

Process& ProcessTable::at(std::uint32_t id) {
  if (id == 0 || id > all_.size()) throw damaged_link();
  return all_[id - 1];
}

bool ProcessTable::any_has(const Buffer& buffer) const {
  return std::ranges::any_of(live_, [&](const Process* it) { return it->space.has(buffer); });
}

std::vector<Buffer*> ProcessTable::remove(Process& process) {
  std::erase(live_, &process);
  std::vector<Buffer*> buffers = process.space.all_buffers();
  process.space.clear();
  process.mailbox.reset();
  process.threads = {};
  return buffers;
}

std::shared_ptr<const Thread> ProcessTable::thread_of(Process& process,
                                                      const link::Thread& thread) {
  if (process.number == 0) process.number = ++numbered_;
  if (process.threads.size() == max_remembered_threads) process.threads.clear();
  std::shared_ptr<const Thread>& known = process.threads[thread.number];
  if (known) return known;
  std::string name(thread.name.data(), strnlen(thread.name.data(), thread.name.size()));
  // A thread that was given no name has the start of the program's.
  if (process.program.starts_with(name)) name.clear();
  known = std::make_shared<Thread>(Thread{process.number, thread.number, process.program, name});
  return known;
}

void ProcessTable::guards_changed(const Buffer& buffer, Range offsets) {
  for (Process* process : live_) process->space.guards_changed(buffer, offsets);
}

void ProcessTable::update_all_but(const Process* caller, const link::Link& link) {
  for (Process* process : live_) {
    if (process == caller) continue;
    std::deque<link::Action>& actions = process->space.actions();
    while (!actions.empty()) {
      if (!deliver(*process, actions, link)) actions.clear();
    }
  }
}

}  // namespace presil::fpga
