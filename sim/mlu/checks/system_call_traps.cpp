#include "sim/mlu/checks/system_call_traps.h"

#include <array>

#include "util/native/signal_chain.h"

namespace presil::mlu {
namespace {

std::array<SystemCallHandler, 3> handlers{};  // by TrapSource
struct sigaction previous{};

void on_signal(int /*signal*/, siginfo_t* info, void* context) {
  const auto source = static_cast<std::size_t>(info->si_code);
  const SystemCallHandler handler = source < handlers.size() ? handlers[source] : nullptr;
  if (handler != nullptr && handler(*static_cast<ucontext_t*>(context))) return;
  // Unlike a fault, the call is not made again when the handler returns.
  if (previous.sa_handler == SIG_DFL) info->si_code = SI_TKILL;
  pass_on(previous, info, context);
}

}  // namespace

void handle_system_calls(TrapSource source, SystemCallHandler handler) {
  handlers.at(static_cast<std::size_t>(source)) = handler;
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  struct sigaction replaced{};
  sigaction(SIGSYS, &action, &replaced);
  if (replaced.sa_sigaction != on_signal) previous = replaced;
}

long carry_out_system_call(const ucontext_t& context) {
  const greg_t* const registers = context.uc_mcontext.gregs;
  register long fourth __asm__("r10") = registers[REG_R10];
  register long fifth __asm__("r8") = registers[REG_R8];
  register long sixth __asm__("r9") = registers[REG_R9];
  long result = registers[REG_RAX];
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(registers[REG_RDI]), "S"(registers[REG_RSI]), "d"(registers[REG_RDX]),
                     "r"(fourth), "r"(fifth), "r"(sixth)
                   : "rcx", "r11", "memory");
  return result;
}

}  // namespace presil::mlu
