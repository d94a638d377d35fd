// Runs things side by side, and stops them all when this process is told to end.
#pragma once

#include <cstddef>
#include <functional>

#include "util/os/process.h"

namespace presil::regress {

// Thrown once SIGINT, SIGTERM or SIGHUP has come.
struct Interrupted {
  int signal;
};

// From here on those signals do not end the process by themselves.
void catch_interrupts();

// Sleeps, but throws Interrupted at once.
void pause(int milliseconds);

// Runs a presil command to its end, and returns its status. Throws Interrupted after ending it.
int run_presil(const Command& command);

unsigned usable_cores();

// Calls work(0) to work(count - 1) on that many threads. After an exception no more begin, and it
// is thrown once the others have ended.
void in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

}  // namespace presil::regress
