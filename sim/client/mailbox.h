// The process's link::Mailbox, and the thread that serves it.
//
// When another process's command makes the device write to a buffer of this one, the buffer's pages
// must be protected here too, whatever the program is doing. A signal would interrupt its system
// calls, so a thread of the client's own does it. The C library does not know of that thread.
#pragma once

#include "sim/board/link/link.h"

namespace presil::client {

struct Mailbox {
  int segment = -1;
  link::Mailbox* memory = nullptr;

  static Mailbox create();
  void detach() const;
};

// It replaces the parent's, after a fork.
void use_mailbox(const Mailbox& mailbox);

// Starts the thread. Call it before the process gets its first buffer, with signals blocked.
void serve_mailbox();

}  // namespace presil::client
