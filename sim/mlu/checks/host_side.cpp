#include "sim/mlu/checks/host_side.h"

#include <fmt/core.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "sim/mlu/checks/messages.h"
#include "sim/session/leaks.h"
#include "util/native/signal_chain.h"
#include "util/native/stack_walk.h"

// sim/cli/in_gdb.py has a breakpoint here.
extern "C" [[gnu::noinline]] void presil_debug_finding() { __asm__ volatile(""); }

namespace presil::mlu {
namespace {

constexpr greg_t fault_is_write = 2;  // in the processor's error code

struct Watch {
  Reporter* reporter = nullptr;
  const Memory* memory = nullptr;
  pid_t process = 0;
  struct sigaction previous{};
} watch;

void on_fault(int /*signal*/, siginfo_t* info, void* context) {
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  const Object* const object = info->si_code > 0 ? watch.memory->find(address) : nullptr;
  if (object == nullptr || !object->from_host) return pass_on(watch.previous, info, context);

  const greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  Finding finding{
      .kind = Kind::bad_address,
      .rule = "host",
      .message = fmt::format("host code {} offset {} of {}{}, which only the device can reach",
                             (registers[REG_ERR] & fault_is_write) != 0 ? "writes" : "reads",
                             word(info->si_addr) - word(object->begin), name_of(*object),
                             object->live ? "" : " after cnrtFree"),
      .fix = "copy between it and host memory with cnrtMemcpy",
      .stack = host_stack(),
      .final = true};
  const auto instruction = static_cast<std::uintptr_t>(registers[REG_RIP]);
  Stack& stack = finding.stack;
  stack.erase(stack.begin(), std::ranges::find(stack, instruction));
  if (stack.empty()) stack.push_back(instruction);
  add_lifetime(finding, *object);
  std::fflush(nullptr);
  report(*watch.reporter, finding);
  watch.reporter->end_after_finding();
}

// A program that exits with an error has not had the chance to free.
void report_leaks(int status, void*) {
  if (status != 0 || watch.process != getpid()) return;
  std::vector<Leak> leaks;
  for (const Object& object : watch.memory->objects()) {
    if (!object.live || !object.from_host) continue;
    leaks.push_back({name_of(object), object.bytes, object.allocated});
  }
  if (!leaks.empty()) std::fflush(stdout);
  for (const Finding& finding : leak_findings(leaks, "call cnrtFree")) {
    report(*watch.reporter, finding);
  }
}

// Registered as the library loads, so that it runs after the program's own destructors.
[[maybe_unused]] const int registered = on_exit(report_leaks, nullptr);

}  // namespace

void report(Reporter& reporter, const Finding& finding) {
  // A debugger has already stopped at a crash's signal.
  const bool stops = finding.severity == Severity::error && finding.rule != "crash";
  if (reporter.report(finding) && stops) presil_debug_finding();
}

Stack host_stack() {
  Stack stack;
  walk_stack([&](const StackFrame& frame) {
    stack.push_back(frame.instruction());
    return stack.size() < max_stack_frames;
  });
  return stack;
}

void watch_host(Reporter& reporter, const Memory& memory) {
  watch = {&reporter, &memory, getpid()};
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGSEGV, &action, &watch.previous);
}

}  // namespace presil::mlu
