#include "sim/session/line_printer.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "sim/session/finding_text.h"
#include "util/codec/codec.h"
#include "util/os/error.h"

namespace presil {

int LinePrinter::add_process() {
  const int number = ++processes_seen_;
  processes_.emplace_back().prefix = number > 1 ? fmt::format("[process {}] ", number) : "";
  return processes_.back().ring.id();
}

// What follows a line's text: where it came from, and the line end.
const std::string& LinePrinter::ending_for(std::string_view encoded_stack) {
  if (const auto known = endings_.find(encoded_stack); known != endings_.end())
    return known->second;
  Line line{.stack = codec::from_bytes<std::vector<Frame>>(encoded_stack)};
  symbolizer_.resolve(line.stack);
  return endings_.emplace(encoded_stack, text_of(line)).first->second;
}

void LinePrinter::drain() {
  for (auto process = processes_.begin(); process != processes_.end();) {
    const bool ended = process->ring.writer_has_gone();
    const std::string_view unread = process->ring.unread();
    std::string log;
    std::string notes;
    for (std::string_view rest = unread; !rest.empty();) {
      const auto line = codec::take<EncodedLine>(rest);
      std::string& to = line.channel == Channel::note ? notes.append("presil: ") : log;
      to.append(process->prefix).append(line.text).append(ending_for(line.stack));
    }
    const int cause = write_all(log_fd_, log) ? 0 : errno;
    write_all(STDERR_FILENO, notes);
    if (!unread.empty()) process->ring.consume(unread.size());
    if (cause != 0) throw Error("cannot write the log: {}", std::strerror(cause));
    process = ended ? processes_.erase(process) : std::next(process);
  }
}

}  // namespace presil
