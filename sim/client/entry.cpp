#include "sim/client/entry.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>

#include "models/base/other_stack.h"
#include "sim/client/connection.h"
#include "sim/client/environment.h"
#include "sim/client/x86_64/context.h"
#include "sim/client/x86_64/system_call.h"
#include "util/native/page_allocator.h"

extern "C" [[gnu::noinline]] void presil_debug_finding() { __asm__ volatile(""); }

// ThreadSanitizer's annotations, in a program that has it.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesBegin(const char*, int);
[[gnu::weak, gnu::visibility("default")]] void AnnotateIgnoreWritesEnd(const char*, int);
}

namespace presil::client {
namespace {

constexpr std::size_t stack_bytes = 512 << 10;

constinit char* stack_top = nullptr;
constinit thread_local Entry* entry_in_progress = nullptr;
constinit thread_local std::uint64_t mask_at_fork = 0;

// The C library's own. A sanitizer's would order the program's threads, and so hide their races.
int lock(pthread_mutex_t* mutex) {
  static constinit std::atomic<decltype(&pthread_mutex_lock)> function = nullptr;
  if (function == nullptr)
    function = in_c_library<decltype(pthread_mutex_lock)>("pthread_mutex_lock");
  return function.load()(mutex);
}

void unlock(pthread_mutex_t* mutex) {
  static constinit std::atomic<decltype(&pthread_mutex_unlock)> function = nullptr;
  if (function == nullptr) {
    function = in_c_library<decltype(pthread_mutex_unlock)>("pthread_mutex_unlock");
  }
  function.load()(mutex);
}

// A handler that touches the device must not run while its thread holds the lock.
std::uint64_t set_signal_mask(std::uint64_t mask) {
  std::uint64_t previous = 0;
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &previous, sizeof mask);
  return previous;
}

void take_link() {
  link::Link* link = find_link();
  if (link == nullptr) give_up_on_link();
  if (lock(&link->lock) != EOWNERDEAD) return;
  pthread_mutex_consistent(&link->lock);
  take_over_from_dead_caller();
}

void make_stack() {
  void* stack = allocate_pages(stack_bytes);
  kernel(SYS_mprotect, stack, link::page_bytes, PROT_NONE);
  stack_top = static_cast<char*>(stack) + stack_bytes;
}

}  // namespace

Entry* current_entry() { return entry_in_progress; }

[[gnu::noinline]] void enter(Entry& entry, void (*function)(void*), void* argument) {
  const int earlier_errno = errno;
  const bool is_call = entry.signal_context == nullptr;
  const std::uint64_t mask = is_call ? set_signal_mask(~0ULL) : 0;
  entry.return_slot = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) + sizeof(void*);
  entry_in_progress = &entry;
  if (AnnotateIgnoreWritesBegin != nullptr) AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  take_link();
  if (stack_top == nullptr) make_stack();
  {
    const OtherStack in_use(stack_top - stack_bytes, stack_bytes);
    presil_call_on_stack(function, argument, stack_top);
  }
  if (!entry.stays_inside) unlock(&find_link()->lock);
  if (AnnotateIgnoreWritesEnd != nullptr) AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
  entry_in_progress = nullptr;
  if (entry.stays_inside) {
    mask_at_fork = mask;
  } else if (is_call) {
    set_signal_mask(mask);
  }
  errno = earlier_errno;
}

// The lock is in shared memory, so the parent's release is the child's too.
void leave_after_fork(bool in_child) {
  if (!in_child) unlock(&find_link()->lock);
  set_signal_mask(mask_at_fork);
}

}  // namespace presil::client
