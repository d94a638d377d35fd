// What the threads of the run are doing, from /proc.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>

namespace presil::fpga {

// The processor time that a thread has used, to a hundredth of a second.
std::chrono::duration<double> cpu_time_of(pid_t thread);

// Could any thread of the run, of any program, still go on by itself? It could not if it waits for
// a lock, a child, a signal or a pipe, with no time-out. Those that `is_polling` are left out.
bool any_thread_may_act(pid_t run_pid, const std::function<bool(pid_t)>& is_polling);

}  // namespace presil::fpga
