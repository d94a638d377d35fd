#include "sim/session/event_pump.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "traces/events/codec.h"
#include "util/os/error.h"
#include "util/os/temporary_folder.h"

namespace presil {
namespace {

Error spool_failure() {
  return Error("cannot keep a process's events in the temporary folder: {}", std::strerror(errno));
}

}  // namespace

int EventPump::add_process() {
  drain(false);
  Process& process = processes_.emplace_back();
  running_.push_back(&process);
  return process.ring->id();
}

void EventPump::drain(bool last) {
  for (Process* process : running_) drain(*process, last);
  std::erase_if(running_, [](const Process* process) { return !process->ring; });
  while (!processes_.empty()) {
    hand_on_waiting(processes_.front());
    if (processes_.front().ring) break;
    processes_.pop_front();
  }
}

void EventPump::drain(Process& process, bool last) {
  const bool ended = last || process.ring->writer_has_gone();
  if (const std::string_view bytes = process.ring->unread(); !bytes.empty()) {
    if (&process == &processes_.front()) {
      hand_on(bytes);
    } else {
      process.waiting.push_back(set_aside(bytes));
    }
    process.ring->consume(bytes.size());
  }
  if (ended) process.ring.reset();
}

void EventPump::hand_on(std::string_view bytes) {
  while (!bytes.empty()) {
    const event::Event event = event::decode(bytes);
    if (const auto* site = std::get_if<event::Site>(&event)) {
      hand_on(*site);
    } else {
      sink_.take(event);
    }
  }
}

// A process gives a site as a module and an offset, in the place of the file and the line.
void EventPump::hand_on(event::Site site) {
  std::vector<Frame> frames{{.module = std::string(site.file), .offset = site.line}};
  if (!site.file.empty()) symbolizer_.resolve(frames);
  const Frame& frame = frames.front();
  sink_.take(event::Site{site.builtin, frame.function, frame.file, frame.line});
}

EventPump::Extent EventPump::set_aside(std::string_view bytes) {
  if (spool_.get() < 0) {
    const TemporaryFolder folder;
    spool_ = Descriptor(open((folder.path / "events").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  }
  const Extent extent{lseek(spool_.get(), 0, SEEK_END), bytes.size()};
  if (!write_all(spool_.get(), bytes)) throw spool_failure();
  return extent;
}

void EventPump::hand_on_waiting(Process& process) {
  std::string bytes;
  for (const Extent& extent : std::exchange(process.waiting, {})) {
    bytes.resize(extent.bytes);
    if (pread(spool_.get(), bytes.data(), bytes.size(), extent.offset) != std::ssize(bytes)) {
      throw spool_failure();
    }
    hand_on(bytes);
  }
}

}  // namespace presil
