#include "sim/client/hooks/link.h"

#include <cxxabi.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "models/base/other_stack.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/hooks/signals.h"

extern "C" void presil_call_on_stack(void (*function)(void*), void* argument, void* stack_top);

extern "C" [[gnu::noinline]] void presil_debug_finding() { __asm__ volatile(""); }

#ifdef PRESIL_SANITIZER_RUNTIME
// The program may be anyone's, and the simulator's pointers lie where no leak check looks.
extern "C" [[gnu::visibility("default"), clang::disable_sanitizer_instrumentation]] const char*
__asan_default_options() {
  return "detect_leaks=0";
}
#endif

// Debuggers read the range of trapping addresses at its start.
extern "C" {
[[gnu::visibility("default")]] constinit presil::bridge::Host presil_host;
}

namespace presil::preload {
namespace {

constexpr std::size_t stack_bytes = 8 << 20;
constexpr unsigned default_mxcsr = 0x1F80;

constinit bridge::Host& host = presil_host;
constinit std::atomic<bridge::Simulator*> the_simulator = nullptr;
constinit char* stack_top = nullptr;
constinit std::array<char, 64> session_path{};
constinit std::array<char, PATH_MAX> library_name{};
constinit thread_local pid_t thread_id = 0;
constinit thread_local bool thread_uses_device = false;

// A pthread mutex would be a signal-unsafe call to ThreadSanitizer, and would order threads for it.
class Lock {
 public:
  void lock() {
    int expected = unlocked;
    if (state_.compare_exchange_strong(expected, locked)) return;
    while (state_.exchange(awaited) != unlocked) {
      kernel(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, awaited, nullptr);
    }
  }
  void unlock() {
    if (state_.exchange(unlocked) == awaited) kernel(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
  }

 private:
  enum { unlocked, locked, awaited };
  std::atomic<int> state_ = unlocked;
};
constinit Lock board_lock;

// A handler that touches the device must not run while its thread holds the lock.
std::uint64_t set_signal_mask(std::uint64_t mask) {
  std::uint64_t previous = 0;
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &previous, sizeof mask);
  return previous;
}

[[noreturn]] void give_up(const char* what, const char* cause) {
  dprintf(STDERR_FILENO, "presil: %s: %s\n", what, cause);
  _exit(125);
}

void flush_output() {
  if (ftrylockfile(stdout) != 0) return;
  fflush_unlocked(stdout);
  funlockfile(stdout);
}

// A fork while another thread is in the simulator would leave the child's copy half changed.
constinit thread_local std::uint64_t mask_at_fork = 0;

void before_fork() {
  mask_at_fork = set_signal_mask(~0ULL);
  board_lock.lock();
}

void after_fork() {
  board_lock.unlock();
  set_signal_mask(mask_at_fork);
}

void after_fork_in_child() {
  thread_id = 0;
  simulator().forked();
  after_fork();
}

void at_exit(void* /*unused*/) {
  if (!loaded()) return;
  with_simulator([](bridge::Simulator& simulator) { return simulator.exiting(), 0; });
}

void load_once() {
  std::array<char, PATH_MAX + 32> path{};
  if (realpath(own_name(), path.data()) == nullptr) give_up(own_name(), std::strerror(errno));
  std::snprintf(std::strrchr(path.data(), '/'), 32, "/%s", bridge::simulator_library);

#ifdef PRESIL_SANITIZER_RUNTIME
  // A process can have only one such runtime. Deep binding keeps the simulator from the hooks.
  void* library = dlmopen(LM_ID_BASE, path.data(), RTLD_LAZY | RTLD_DEEPBIND);
#else
  // Its own namespace keeps the simulator apart from sanitizers and the program's own SystemC.
  void* library = dlmopen(LM_ID_NEWLM, path.data(), RTLD_LAZY);
#endif
  void* entry = library != nullptr ? dlsym(library, bridge::entry_name) : nullptr;
  if (entry == nullptr) give_up("cannot load the simulator", dlerror());

  const long stack = kernel(SYS_mmap, nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack < 0) give_up("cannot make the simulator's stack", std::strerror(ENOMEM));
  kernel(SYS_mprotect, stack, 4096, PROT_NONE);
  stack_top = reinterpret_cast<char*>(stack) + stack_bytes;

  host.session = session();
  host.flush_output = flush_output;
  host.single_threaded = &__libc_single_threaded;
  enter(
      From::call,
      [](void* function) { the_simulator = reinterpret_cast<bridge::Entry*>(function)(&host); },
      entry);
  pthread_atfork(before_fork, after_fork, after_fork_in_child);
  install_trap_handler();
}

[[gnu::constructor]] void start() {
  unblock_traps();
  // With no library handle this runs after every destructor that could still free a buffer.
  abi::__cxa_atexit(at_exit, nullptr, nullptr);
  // The program ends with `presil run`, whose process id is in the session's path, "/proc/ID/...".
  const char* id = std::strpbrk(session(), "0123456789");
  if (id != nullptr && std::strtol(id, nullptr, 10) == getppid()) prctl(PR_SET_PDEATHSIG, SIGKILL);
}

}  // namespace

// Another library's constructor may open the device before start() has run.
const char* session() {
  const char* value = session_path[0] == 0 ? std::getenv(bridge::session_variable) : nullptr;
  if (value != nullptr) std::strncpy(session_path.data(), value, session_path.size() - 1);
  if (Dl_info self; library_name[0] == 0 && dladdr(&host, &self) != 0) {
    std::strncpy(library_name.data(), self.dli_fname, library_name.size() - 1);
  }
  return session_path.data();
}

const char* own_name() {
  session();
  return library_name.data();
}

bool loaded() { return the_simulator != nullptr; }
bridge::Simulator& simulator() { return *the_simulator; }
bool& uses_device() { return thread_uses_device; }

void load() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_once);
}

bool may_own(const void* address, std::size_t length) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t low = host.low.load(std::memory_order_relaxed);
  return begin < host.high.load(std::memory_order_relaxed) &&
         (begin >= low || length > low - begin) && loaded();
}

void note_own_handler() { host.catches_faults = true; }

void withdraw_traps() { host.high = 0; }

[[gnu::noinline]] bool enter(From from, void (*function)(void*), void* argument) {
  std::uint64_t mask = 0;
  unsigned mxcsr = 0;
  if (from == From::call) {
    mask = set_signal_mask(~0ULL);
    mxcsr = _mm_getcsr();
    _mm_setcsr(default_mxcsr);
  }
  if (thread_id == 0) thread_id = static_cast<pid_t>(kernel(SYS_gettid));
  board_lock.lock();
  host.thread = thread_id;
  host.stack_pointer = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) + 8;
  {
    const OtherStack in_use(stack_top - stack_bytes, stack_bytes);
    presil_call_on_stack(function, argument, stack_top);
  }
  const bool stop = std::exchange(host.stop_debugger, false);
  board_lock.unlock();
  if (from == From::call) {
    _mm_setcsr(mxcsr);
    set_signal_mask(mask);
  }
  return stop;
}

}  // namespace presil::preload
