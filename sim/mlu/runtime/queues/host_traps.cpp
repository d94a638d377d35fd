#include "sim/mlu/runtime/queues/host_traps.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <cerrno>
#include <csignal>
#include <span>
#include <utility>

#include "models/mlu/core/memory.h"
#include "sim/mlu/checks/host_side.h"
#include "sim/mlu/checks/system_call_traps.h"
#include "sim/mlu/runtime/queues/allocator_calls.h"
#include "util/native/signal_chain.h"

namespace presil::mlu {
namespace {

constexpr std::size_t signal_stack_bytes = 1 << 20;  // a finding is printed from it

constinit SharedPages pages;
HostTrapListener* listener = nullptr;
struct sigaction previous_fault{};
struct sigaction previous_trap{};
// The first watched byte that the allocator has touched in its present call, or 0.
[[gnu::tls_model("initial-exec")]] thread_local std::uintptr_t touched_by_allocator = 0;

class KeptErrno {
 public:
  KeptErrno() = default;
  KeptErrno(const KeptErrno&) = delete;
  ~KeptErrno() { errno = programs_; }

 private:
  int programs_ = errno;
};

void on_fault(int /*signal*/, siginfo_t* info, void* raw_context) {
  const KeptErrno kept;
  ucontext_t& context = *static_cast<ucontext_t*>(raw_context);
  if (resume_after_allocator(context)) {
    const std::uintptr_t touched = std::exchange(touched_by_allocator, 0);
    listener->trapped({.begin = touched,
                       .end = touched + 1,
                       .write = true,
                       .context = context,
                       .is_by_allocator = true});
    return;
  }
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  const bool write = is_write_fault(context);
  const bool is_protected = info->si_code == SEGV_ACCERR;
  const bool is_shared = is_protected && pages.protects(address);
  if (is_shared && !pages.watches(address, write)) return pages.begin_step(address, context);

  if (is_shared) pages.stop();
  if (is_protected && is_inside_allocator() && (listener->open_page(address) || is_shared)) {
    if (touched_by_allocator == 0) touched_by_allocator = address;
    return trap_return_from_allocator();
  }
  const bool is_explained =
      is_protected && listener->trapped({address, address + 1, write, context});
  if (is_shared && pages.protects(address)) return pages.begin_step(address, context);
  if (is_explained || is_shared) return;
  pages.stop("the program had a fault of its own");
  pass_on(previous_fault, info, raw_context);
}

void on_trap(int /*signal*/, siginfo_t* info, void* context) {
  const KeptErrno kept;
  if (info->si_code == TRAP_TRACE && pages.end_step(*static_cast<ucontext_t*>(context))) return;
  pages.stop("the program had a trap of its own");
  // Unlike a fault, a trap does not come again when the handler returns.
  if (previous_trap.sa_handler == SIG_DFL) info->si_code = SI_TKILL;
  pass_on(previous_trap, info, context);
}

bool on_system_call(ucontext_t& context) {
  const KeptErrno kept;
  const greg_t* const registers = context.uc_mcontext.gregs;
  const greg_t number = registers[REG_RAX];
  const auto uses = [&](std::uintptr_t begin, std::uintptr_t bytes, bool write) {
    if (bytes != 0) listener->trapped({begin, begin + bytes, write, context, true});
  };
  if (number == SYS_read || number == SYS_pread64) {
    uses(registers[REG_RSI], registers[REG_RDX], true);
  } else if (number == SYS_write || number == SYS_pwrite64) {
    uses(registers[REG_RSI], registers[REG_RDX], false);
  } else if (number == SYS_munmap || number == SYS_mremap) {
    uses(registers[REG_RDI], registers[REG_RSI], true);
  } else if (number == SYS_readv || number == SYS_writev) {
    const auto* const parts = reinterpret_cast<const iovec*>(registers[REG_RSI]);
    for (const iovec& part : std::span(parts, std::max(0, static_cast<int>(registers[REG_RDX])))) {
      uses(reinterpret_cast<std::uintptr_t>(part.iov_base), part.iov_len, number == SYS_readv);
    }
  }
  pages.make_system_call(context);
  return true;
}

using Handler = void (*)(int, siginfo_t*, void*);

void install(int signal, Handler handler, struct sigaction& previous) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  struct sigaction replaced{};
  sigaction(signal, &action, &replaced);
  if (replaced.sa_sigaction != handler) previous = replaced;
}

// One that the program has set in the meantime stays.
void remove(int signal, Handler handler, const struct sigaction& previous) {
  struct sigaction current{};
  sigaction(signal, nullptr, &current);
  if (current.sa_sigaction == handler) sigaction(signal, &previous, nullptr);
}

void free_signal_stack(void* memory) {
  const stack_t none{.ss_flags = SS_DISABLE};
  sigaltstack(&none, nullptr);
  munmap(memory, signal_stack_bytes);
}

void give_thread_a_signal_stack() {
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    pthread_key_create(&made, free_signal_stack);
    return made;
  }();
  stack_t current{};
  sigaltstack(nullptr, &current);
  if (current.ss_size >= signal_stack_bytes) return;
  if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, reserve(signal_stack_bytes));
  const stack_t ours{.ss_sp = pthread_getspecific(key), .ss_size = signal_stack_bytes};
  sigaltstack(&ours, nullptr);
}

}  // namespace

SharedPages& shared_pages() { return pages; }

void install_host_traps(HostTrapListener& new_listener) {
  listener = &new_listener;
  give_thread_a_signal_stack();
  install(SIGSEGV, on_fault, previous_fault);
  install(SIGTRAP, on_trap, previous_trap);
  handle_system_calls(TrapSource::user_dispatch, on_system_call);
}

void remove_host_traps() {
  remove(SIGSEGV, on_fault, previous_fault);
  remove(SIGTRAP, on_trap, previous_trap);
}

}  // namespace presil::mlu
