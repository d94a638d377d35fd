#include "sim/board/crashes/design_crash.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "sim/rtl/plugin/design.h"
#include "util/native/signal_chain.h"
#include "util/native/stack_walk.h"
#include "util/os/error.h"

namespace presil::fpga {
namespace {

// The report allocates, which may never return in a damaged heap.
constexpr unsigned max_seconds_to_report = 10;

const DesignCrashReport* current = nullptr;

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  const char* design = rtl::running_design();
  if (current == nullptr || design == nullptr) return die_of(*info);
  alarm(max_seconds_to_report);
  if (signal == SIGXCPU) current->say_where(design);
  current->report(design, fmt::format("crashes with signal {} ({})", signal, strsignal(signal)));
}

void at_exit(int status, void* /*unused*/) {
  const char* design = rtl::running_design();
  if (current == nullptr || design == nullptr) return;
  current->report(design, fmt::format("calls exit({})", status));
}

// Leaves out this program, whose frames mean nothing to the user.
Stack stack_in_libraries() {
  const std::optional<Frame> own =
      locate_in_this_process(reinterpret_cast<std::uintptr_t>(&at_exit));
  Stack stack;
  walk_stack([&](const StackFrame& frame) {
    const std::optional<Frame> located = locate_in_this_process(frame.instruction());
    if (located && (!own || located->module != own->module)) stack.push_back(frame.instruction());
    return stack.size() < max_stack_frames;
  });
  return stack;
}

}  // namespace

DesignCrashReport::DesignCrashReport(Reporter& reporter,
                                     std::function<RelatedLocation()> whereabouts)
    : reporter_(reporter), whereabouts_(std::move(whereabouts)) {
  current = this;
  static std::array<std::byte, 256 << 10> handlers_stack;  // for an overflow of the usual one
  const stack_t stack{.ss_sp = handlers_stack.data(), .ss_size = handlers_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU}) {
    sigaction(signal, &action, nullptr);
  }
  on_exit(at_exit, nullptr);
}

DesignCrashReport::~DesignCrashReport() { current = nullptr; }

void DesignCrashReport::say_where(const char* design) const {
  reporter_.say(Channel::note, fmt::format("note: the design {} was still running", design),
                stack_in_libraries());
  _exit(exit_own_failure);
}

void DesignCrashReport::report(const char* design, const std::string& cause) const {
  current = nullptr;
  std::fflush(stdout);
  Finding finding{.kind = Kind::crash,
                  .message = fmt::format("the design {} {}", design, cause),
                  .fix = "look at the design's own C++ code, such as a model, DPI or $c calls",
                  .stack = stack_in_libraries(),
                  .final = true};
  if (whereabouts_) finding.others.push_back(whereabouts_());
  reporter_.report(finding);
  reporter_.end_after_finding();
}

}  // namespace presil::fpga
