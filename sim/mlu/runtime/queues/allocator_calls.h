// A fault may come in the middle of malloc or free, while the heap is in no state to be used. The
// handler then lets that call end, and gets control again as it returns.
#pragma once

#include <ucontext.h>

namespace presil::mlu {

// Whether a signal has interrupted the allocator on this thread. Nothing here allocates.
bool is_inside_allocator();

// Makes the return from that call fault.
void trap_return_from_allocator();

// If this is that fault, sends the thread on to where the allocator was called, and is true.
bool resume_after_allocator(ucontext_t& context);

}  // namespace presil::mlu
