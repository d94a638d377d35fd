#include "models/mlu/core/crash.h"

#include <fmt/core.h>
#include <ucontext.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <array>
#include <csetjmp>
#include <csignal>

#include "models/mlu/core/core.h"
#include "util/native/signal_chain.h"

namespace presil::mlu {
namespace {

constexpr std::array caught{SIGSEGV, SIGBUS, SIGFPE, SIGILL};
constexpr unsigned default_mxcsr = 0x1f80;

struct Crash {
  int signal;
  std::uintptr_t address;
  std::uintptr_t instruction;
  const void* frame;
};

std::array<struct sigaction, NSIG> previous;
alignas(64) std::array<std::byte, 1 << 16> signal_stack;
[[gnu::tls_model("initial-exec")]] thread_local sigjmp_buf* landing = nullptr;
Crash crash;

void on_signal(int signal, siginfo_t* info, void* context) {
  if (landing != nullptr && presil_mlu_core != nullptr && !was_sent(*info)) {
    const greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    crash = {signal, reinterpret_cast<std::uintptr_t>(info->si_addr),
             static_cast<std::uintptr_t>(registers[REG_RIP]),
             reinterpret_cast<const void*>(registers[REG_RBP])};
    siglongjmp(*landing, 1);
  }
  pass_on(previous.at(signal), info, context);
}

// The handlers are in place only during a launch, so the program may set its own at any time.
class Guard {
 public:
  Guard() {
    _mm_setcsr(default_mxcsr);
    const stack_t ours{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
    sigaltstack(&ours, &stack_);
    struct sigaction action{};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : caught) sigaction(signal, &action, &previous.at(signal));
  }
  ~Guard() {
    landing = nullptr;
    presil_mlu_core = nullptr;
    for (const int signal : caught) sigaction(signal, &previous.at(signal), nullptr);
    sigaltstack(&stack_, nullptr);
    _mm_setcsr(mxcsr_);
  }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

 private:
  unsigned mxcsr_ = _mm_getcsr();
  stack_t stack_{};
};

Finding describe(const Core& core) {
  Finding finding{.kind = Kind::bad_address, .rule = "crash"};
  std::string cause = fmt::format("it touched {:#x}, which is not device memory", crash.address);
  if (crash.signal == SIGFPE || crash.signal == SIGILL) {
    finding.kind = crash.signal == SIGFPE ? Kind::undefined : Kind::unsupported;
    cause = crash.signal == SIGFPE ? "an integer division by zero, or one that overflows"
                                   : "it reached a trap";
  } else if (core.overflows_stack(crash.address)) {
    finding.kind = Kind::out_of_bounds;
    cause = "its stack overflowed";
    finding.fix = "look for endless recursion, or a local array of several MiB";
  } else if (!core.is_checked()) {
    finding.fix = "run with --check on to find the first bad access";
  }
  finding.message = fmt::format("{} crashed: {}", core.name(), cause);
  finding.stack = core.entry_frame != nullptr ? core.stack() : core.stack(crash.frame);
  if (core.entry_frame == nullptr) finding.stack.insert(finding.stack.begin(), crash.instruction);
  return finding;
}

}  // namespace

std::optional<Finding> catch_crash(const std::function<void()>& cores) {
  const Guard guard;
  sigjmp_buf here;
  if (sigsetjmp(here, 0) != 0) return describe(*static_cast<Core*>(presil_mlu_core));
  landing = &here;
  cores();
  return std::nullopt;
}

}  // namespace presil::mlu
