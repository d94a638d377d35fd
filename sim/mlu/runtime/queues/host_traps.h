// The signal handlers that learn of host code's accesses to protected pages. They are in place only
// while some copy is watched, and pass on every signal that is not theirs.
#pragma once

#include <cstdint>

#include "sim/mlu/runtime/queues/shared_pages.h"

namespace presil::mlu {

struct HostAccess {
  std::uintptr_t begin;
  std::uintptr_t end;
  bool write;
  const ucontext_t& context;
  bool is_system_call = false;
  bool is_by_allocator = false;  // and the context is that of its return
};

class HostTrapListener {
 public:
  // Returns false for a fault that no watched copy explains.
  virtual bool trapped(const HostAccess& access) = 0;
  // Lifts its protection of that page, with no use of the heap. Returns false if it has none.
  virtual bool open_page(std::uintptr_t address) = 0;

 protected:
  ~HostTrapListener() = default;
};

SharedPages& shared_pages();

// Each thread that has a buffer watched calls this, and gets a stack for the handlers, since its
// own may be among the protected pages.
void install_host_traps(HostTrapListener& listener);
void remove_host_traps();

}  // namespace presil::mlu
