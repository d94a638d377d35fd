#include "sim/session/symbolizer.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <sstream>

#include "util/os/error.h"
#include "util/os/number_range.h"
#include "util/os/process.h"

namespace presil {
namespace {
namespace fs = std::filesystem;

// "ns::f(int) const" becomes "ns::f", also with a compiler's suffix such as " (.cold)" or
// ".isra.0".
std::string without_parameters(std::string name) {
  name.resize(std::min({name.find(" (."), name.find(" [clone "), name.size()}));
  if (name.find_first_of("(<") == std::string::npos) return name.substr(0, name.find('.'));
  const std::size_t close = name.rfind(')');
  if (close == std::string::npos || name.find_first_of(":>", close) != std::string::npos)
    return name;
  int depth = 0;
  for (std::size_t i = close; i > 0; --i) {
    depth += static_cast<int>(name[i] == ')') - static_cast<int>(name[i] == '(');
    if (depth == 0) return name.ends_with("operator()") ? name : name.substr(0, i);
  }
  return name;
}

// A build with -ffile-prefix-map has relative names, which start from no folder that we know.
std::string tidied(const fs::path& file) {
  std::error_code ignored;
  return file.is_absolute() ? fs::weakly_canonical(file, ignored) : file.lexically_normal();
}

// With the functions that a sanitizer wraps it in.
bool is_c_library(const Frame& frame) {
  const std::string module = fs::path(frame.module).filename();
  return frame.function.find("__interceptor_") != std::string::npos || frame.function == "_start" ||
         module == "libc.so.6" || module.starts_with("ld-linux");
}

}  // namespace

void Symbolizer::stop() {
  if (process_ == 0) return;
  shutdown(socket_.get(), SHUT_RDWR);
  socket_ = Descriptor();
  waitpid(std::exchange(process_, 0), nullptr, 0);
}

// sim/session/symbolizer has the protocol. Returns nothing if the process has gone.
std::string Symbolizer::ask(const std::string& question) {
  if (process_ == 0) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return "";
    socket_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    process_ = spawn({.argv = {install_root() / "libexec/presil-symbolizer"},
                      .environment = {{"LD_PRELOAD", {}}},
                      .stdio = {theirs.get(), theirs.get(), nowhere.get()}});
  }
  send(socket_.get(), question.data(), question.size(), MSG_NOSIGNAL);
  std::string answer;
  std::array<char, 4096> block{};
  while (!answer.ends_with(std::string_view("\n\0", 2))) {
    const ssize_t got = recv(socket_.get(), block.data(), block.size(), 0);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) {
      stop();
      return "";
    }
    answer.append(block.data(), got);
  }
  return answer;
}

std::vector<Frame> Symbolizer::look_up(const Frame& bare) {
  if (is_c_library(bare)) return {bare};  // its debug information is large, and of no use here
  const std::string question = bare.module + '\0' + std::to_string(bare.offset) + '\0';
  std::string answer;
  try {
    // Ctrl-C in a debugger ends the process too, so it gets a second start.
    for (int attempt = 0; attempt < 2 && answer.empty(); ++attempt) answer = ask(question);
  } catch (const Error& error) {
    if (!std::exchange(has_failed_, true)) {
      write_all(STDERR_FILENO, fmt::format("presil: no source lines: {}\n", error.what()));
    }
  }
  std::vector<Frame> frames;
  std::istringstream fields(answer);
  const auto next = [&](std::string& field) { return bool(std::getline(fields, field, '\0')); };
  for (std::string function, file, line; next(function) && next(file) && next(line);) {
    Frame& frame = frames.emplace_back(bare);
    frame.function = without_parameters(function);
    frame.file = tidied(file);
    frame.line = whole_number(line).value_or(0);
  }
  if (frames.empty()) frames.push_back(bare);
  return frames;
}

void Symbolizer::resolve(std::vector<Frame>& stack) {
  std::vector<Frame> resolved;
  for (const Frame& frame : stack) {
    std::vector<Frame>& frames = known_[{frame.module, frame.offset}];
    if (frames.empty()) frames = look_up(frame);
    resolved.insert(resolved.end(), frames.begin(), frames.end());
  }
  if (!std::ranges::all_of(resolved, is_c_library)) std::erase_if(resolved, is_c_library);
  stack = std::move(resolved);
}

void Symbolizer::resolve(LocatedFinding& finding) {
  resolve(finding.stack);
  for (Place& place : finding.others) resolve(place.stack);
}

}  // namespace presil
