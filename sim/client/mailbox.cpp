#include "sim/client/mailbox.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstring>
#include <span>

#include "sim/client/actions.h"
#include "sim/client/environment.h"
#include "sim/client/x86_64/system_call.h"

// The C library's own clone. ThreadSanitizer takes the usual one for a fork.
extern "C" int __clone(int (*function)(void*), void* stack_top, int flags, void* argument, ...);

namespace presil::client {
namespace {

constinit Mailbox own;
constinit bool is_served = false;
alignas(16) constinit std::array<std::byte, 32 << 10> thread_stack{};

// It has no thread-local storage of its own, so it uses nothing of the C library.
int serve(void* memory) {
  link::Mailbox& mailbox = *static_cast<link::Mailbox*>(memory);
  kernel(SYS_prctl, PR_SET_NAME, "presil");
  for (;;) {
    const std::uint32_t done = mailbox.done;
    while (mailbox.sent == done) kernel(SYS_futex, &mailbox.sent, FUTEX_WAIT, done, nullptr);
    for (const link::Action& action : std::span(mailbox.actions).first(mailbox.action_count)) {
      change_protection(action);
    }
    mailbox.done = done + 1;
    kernel(SYS_futex, &mailbox.done, FUTEX_WAKE, 1);
  }
}

}  // namespace

Mailbox Mailbox::create() {
  const int segment = shmget(IPC_PRIVATE, sizeof(link::Mailbox), 0600);
  if (segment < 0) give_up("cannot share memory with the board", std::strerror(errno));
  void* memory = shmat(segment, nullptr, 0);
  const int cause = errno;
  shmctl(segment, IPC_RMID, nullptr);  // it lasts while anyone maps it
  if (reinterpret_cast<std::intptr_t>(memory) == -1) {
    give_up("cannot share memory with the board", std::strerror(cause));
  }
  return {segment, static_cast<link::Mailbox*>(memory)};
}

void Mailbox::detach() const {
  if (memory != nullptr) shmdt(memory);
}

void use_mailbox(const Mailbox& mailbox) {
  own = mailbox;
  // The board takes the process for alive while anyone maps this.
  kernel(SYS_madvise, own.memory, sizeof *own.memory, MADV_DONTFORK);
  const bool parent_was_served = is_served;
  is_served = false;
  if (parent_was_served) serve_mailbox();
}

void serve_mailbox() {
  if (is_served) return;
  constexpr int as_thread =
      CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM;
  if (__clone(serve, thread_stack.end(), as_thread, own.memory) < 0) {
    give_up("cannot start a thread", std::strerror(errno));
  }
  is_served = true;
}

}  // namespace presil::client
