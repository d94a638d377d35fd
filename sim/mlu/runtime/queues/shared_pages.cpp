#include "sim/mlu/runtime/queues/shared_pages.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include "sim/mlu/checks/system_call_traps.h"
#include "util/native/signal_chain.h"

namespace presil::mlu {
namespace {

constexpr greg_t trap_flag = 1 << 8;
constexpr greg_t syscall_instruction_bytes = 2;
constexpr unsigned long signal_return_bytes = 16;
constexpr std::array own_signals{SIGSEGV, SIGTRAP, SIGSYS};
// These come from the program's own mistakes, and the C library keeps 32 and 33 for its threads.
constexpr std::array rare_signals{SIGABRT, SIGBUS, SIGFPE, SIGILL, 32, 33};

// Those that do the same from within a signal handler, and start no thread.
constexpr auto ordinary_calls =
    std::to_array<greg_t>({SYS_read,         SYS_write,         SYS_readv,
                           SYS_writev,       SYS_pread64,       SYS_pwrite64,
                           SYS_open,         SYS_openat,        SYS_close,
                           SYS_lseek,        SYS_stat,          SYS_fstat,
                           SYS_lstat,        SYS_newfstatat,    SYS_statx,
                           SYS_access,       SYS_ioctl,         SYS_fcntl,
                           SYS_fsync,        SYS_pipe2,         SYS_dup,
                           SYS_dup2,         SYS_poll,          SYS_getcwd,
                           SYS_getdents64,   SYS_readlink,      SYS_unlink,
                           SYS_mkdir,        SYS_brk,           SYS_mmap,
                           SYS_munmap,       SYS_mremap,        SYS_mprotect,
                           SYS_madvise,      SYS_futex,         SYS_nanosleep,
                           SYS_sched_yield,  SYS_clock_gettime, SYS_clock_nanosleep,
                           SYS_gettimeofday, SYS_times,         SYS_getrusage,
                           SYS_getrandom,    SYS_getpid,        SYS_gettid});

bool contains(const auto& list, auto value) { return std::ranges::count(list, value) != 0; }

// "Threads:\t1"
std::uint64_t field_of(const std::string& status, const std::string& name, int base) {
  const std::size_t at = status.find("\n" + name + ":");
  if (at == std::string::npos) return 0;
  return std::strtoull(&status[at + name.size() + 2], nullptr, base);
}

bool has_signal(std::uint64_t mask, int signal) { return (mask >> (signal - 1) & 1) != 0; }

// It could not get its frame onto a protected stack, or would die of its first trap.
bool is_troublesome_handler(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return (action.sa_flags & SA_ONSTACK) == 0 || std::ranges::any_of(own_signals, [&](int own) {
           return sigismember(&action.sa_mask, own) == 1;
         });
}

// The C library's code for the return from a handler must not be trapped itself.
bool dispatch_system_calls(const volatile char* selector) {
  struct sigaction action{};
  __sigaction(SIGSYS, nullptr, &action);
  return prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, action.sa_restorer,
               signal_return_bytes, selector) == 0;
}

void end_dispatch() { prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0); }

}  // namespace

const char* SharedPages::obstacle() {
  std::ostringstream text;
  text << std::ifstream("/proc/self/status").rdbuf();
  const std::string status = text.str();
  if (field_of(status, "Threads", 10) != 1) return "the program has several threads";
  if (field_of(status, "TracerPid", 10) != 0) return "a debugger is attached";
  const std::uint64_t blocked = field_of(status, "SigBlk", 16);
  const std::uint64_t caught = field_of(status, "SigCgt", 16);
  for (int signal = 1; signal < NSIG; ++signal) {
    if (contains(own_signals, signal)) {
      if (has_signal(blocked, signal)) return "the program blocks a signal that the check needs";
    } else if (has_signal(caught, signal) && !contains(rare_signals, signal) &&
               is_troublesome_handler(signal)) {
      return "the program has a signal handler of its own";
    }
  }
  static const char allow = SYSCALL_DISPATCH_FILTER_ALLOW;
  if (!dispatch_system_calls(&allow)) return "it needs Linux 5.11 or later";
  end_dispatch();
  return nullptr;
}

// The thread's control block, and below it the thread-local variables of the libraries.
bool SharedPages::is_needed(std::uintptr_t page) {
  const auto thread = reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer());
  const std::uintptr_t lowest = reinterpret_cast<std::uintptr_t>(&errno) - host_page_bytes;
  return page + host_page_bytes > lowest && page < thread + host_page_bytes;
}

std::size_t SharedPages::index_of(std::uintptr_t address) const {
  const std::uintptr_t page = address - address % host_page_bytes;
  std::size_t index = 0;
  while (index < count_ && pages_[index].address != page) ++index;
  return index;
}

void SharedPages::watch(std::uintptr_t begin, std::uintptr_t end, bool reads_too) {
  const std::size_t index = index_of(begin);
  if (index == count_) pages_.at(count_++) = {.address = begin - begin % host_page_bytes};
  Page& page = pages_.at(index);
  std::bitset<host_page_bytes> bytes;
  bytes.set();
  bytes >>= host_page_bytes - (end - begin);
  bytes <<= begin - page.address;
  page.no_writes |= bytes;
  if (!reads_too) return;
  page.no_reads |= bytes;
  page.is_readable = false;
}

void SharedPages::set_open(Page& page, bool open) {
  if (page.is_open == open) return;
  page.is_open = open;
  protect(page, open);
}

void SharedPages::protect(const Page& page, bool open) {
  const int closed = page.is_readable ? PROT_READ : PROT_NONE;
  mprotect(reinterpret_cast<void*>(page.address), host_page_bytes,
           open ? PROT_READ | PROT_WRITE : closed);
}

void SharedPages::set_all_open(bool open) {
  selector_ = SYSCALL_DISPATCH_FILTER_ALLOW;
  for (std::size_t i = 0; i < count_; ++i) set_open(pages_[i], open);
  if (!open) selector_ = SYSCALL_DISPATCH_FILTER_BLOCK;
}

void SharedPages::start(std::uint32_t max_steps) {
  steps_ = 0;
  max_steps_ = max_steps;
  stop_reason_ = nullptr;
  selector_ = SYSCALL_DISPATCH_FILTER_ALLOW;
  is_running_ = dispatch_system_calls(&selector_);
  if (is_running_) set_all_open(false);
}

void SharedPages::stop(const char* reason) {
  if (!is_running_) return;
  is_stopping_ = true;
  stop_reason_ = reason;
  set_all_open(true);
  is_running_ = false;
  is_stopping_ = false;
  end_dispatch();
}

bool SharedPages::protects(std::uintptr_t address) const {
  if (!is_running_) return false;
  const std::size_t index = index_of(address);
  return index != count_ && (is_stopping_ || !pages_[index].is_open);
}

bool SharedPages::watches(std::uintptr_t address, bool write) const {
  const Page& page = pages_[index_of(address)];
  return (write ? page.no_writes : page.no_reads)[address - page.address];
}

void SharedPages::begin_step(std::uintptr_t address, ucontext_t& context) {
  if (is_stopping_) return protect(pages_[index_of(address)], true);
  if (++steps_ > max_steps_) return stop("other data on its pages is too busy");
  selector_ = SYSCALL_DISPATCH_FILTER_ALLOW;
  set_open(pages_[index_of(address)], true);
  greg_t& flags = context.uc_mcontext.gregs[REG_EFL];
  if ((flags & trap_flag) == 0) ++steps_under_way_;
  flags |= trap_flag;
}

bool SharedPages::end_step(ucontext_t& context) {
  if (steps_under_way_ == 0) return false;
  --steps_under_way_;
  context.uc_mcontext.gregs[REG_EFL] &= ~trap_flag;
  if (is_running_ && !is_stopping_) set_all_open(false);
  return true;
}

void SharedPages::make_system_call(ucontext_t& context) {
  greg_t* const registers = context.uc_mcontext.gregs;
  if (!is_running_ || !contains(ordinary_calls, registers[REG_RAX])) {
    stop("the program made a system call that the check cannot follow");
    registers[REG_RIP] -= syscall_instruction_bytes;
    return;
  }
  set_all_open(true);
  registers[REG_RAX] = carry_out_system_call(context);
  if (is_running_) set_all_open(false);
}

}  // namespace presil::mlu
