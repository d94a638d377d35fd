#include "sim/mlu/checks/host_side.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "sim/mlu/checks/error_count.h"
#include "sim/mlu/checks/exit_status.h"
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
  const PinnedMemory* pinned = nullptr;
  struct sigaction previous{};
} watch;

std::optional<Finding> describe_fault(std::uintptr_t address, const char* verb) {
  const PinnedMemory::Buffer* const buffer = watch.pinned->find(address);
  if (buffer != nullptr) return PinnedMemory::describe_stray(*buffer, address, verb);
  const Object* const object = watch.memory->find(address);
  if (object == nullptr || !object->from_host) return std::nullopt;
  Finding finding{
      .kind = Kind::bad_address,
      .rule = "host",
      .message = fmt::format("host code {} offset {} of {}{}, which only the device can reach",
                             verb, static_cast<std::int64_t>(address) - word(object->begin),
                             name_of(*object), object->live ? "" : " after cnrtFree"),
      .fix = "copy between it and host memory with cnrtMemcpy"};
  add_lifetime(finding, *object);
  return finding;
}

void on_fault(int /*signal*/, siginfo_t* info, void* raw_context) {
  if (was_sent(*info)) return pass_on(watch.previous, info, raw_context);
  const ucontext_t& context = *static_cast<ucontext_t*>(raw_context);
  std::optional<Finding> finding = describe_fault(reinterpret_cast<std::uintptr_t>(info->si_addr),
                                                  is_write_fault(context) ? "writes" : "reads");
  if (!finding) return pass_on(watch.previous, info, raw_context);
  finding->stack = interrupted_stack(context);
  finding->final = true;
  std::fflush(nullptr);
  report(*watch.reporter, *finding);
  watch.reporter->end_after_finding();
}

}  // namespace

void report_leaks() {
  if (watch.memory == nullptr) return;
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

void report(Reporter& reporter, const Finding& finding) {
  // A debugger has already stopped at a crash's signal.
  const bool stops = finding.severity == Severity::error && finding.rule != "crash";
  const std::uint64_t errors = reporter.error_count();
  const bool is_new = reporter.report(finding);
  if (reporter.error_count() != errors) count_error(finding);
  if (!is_new) return;
  if (finding.severity == Severity::error && !reporter.under_run() && !replace_exit_status_zero() &&
      errors == 0) {
    reporter.say(Channel::note,
                 "note: if this process ends with _exit or quick_exit, its status will not show "
                 "the error; `presil run` has no such limit",
                 {});
  }
  if (stops) presil_debug_finding();
}

Stack host_stack() {
  Stack stack;
  walk_stack([&](const StackFrame& frame) {
    stack.push_back(frame.instruction());
    return stack.size() < max_stack_frames;
  });
  return stack;
}

Stack interrupted_stack(const ucontext_t& context) {
  const auto instruction = static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RIP]);
  Stack stack = host_stack();
  stack.erase(stack.begin(), std::ranges::find(stack, instruction));
  if (stack.empty()) stack.push_back(instruction);
  return stack;
}

bool is_write_fault(const ucontext_t& context) {
  return (context.uc_mcontext.gregs[REG_ERR] & fault_is_write) != 0;
}

bool process_is_exiting() {
  bool is_exiting = false;
  walk_stack([&](const StackFrame& frame) {
    const void* const function =
        _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(frame.instruction() + 1));
    is_exiting = function == reinterpret_cast<const void*>(&exit);
    return !is_exiting && function != reinterpret_cast<const void*>(&dlclose);
  });
  return is_exiting;
}

void watch_host(Reporter& reporter, const Memory& memory, const PinnedMemory& pinned) {
  watch = {&reporter, &memory, &pinned};
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGSEGV, &action, &watch.previous);
}

}  // namespace presil::mlu
