// For a signal handler of presil's that stands in front of the program's own action.
#pragma once

#include <csignal>

// The C library's own sigaction, which neither presil nor a sanitizer wraps.
extern "C" int __sigaction(int signal, const struct sigaction* action, struct sigaction* previous);

namespace presil {

[[nodiscard]] bool has_handler(const struct sigaction& action);

// Did a process send the signal, or did an instruction fault?
[[nodiscard]] inline bool was_sent(const siginfo_t& info) { return info.si_code <= 0; }

// Would the signal end the process under that action? A fault cannot be ignored.
[[nodiscard]] bool is_fatal(const struct sigaction& action, const siginfo_t& info);

// The process dies of the signal once the handler returns. A fault happens again, so that a core
// dump shows the instruction and not the handler.
void die_of(const siginfo_t& info);

// Does what the kernel would have done under `action`.
void pass_on(const struct sigaction& action, siginfo_t* info, void* context);

}  // namespace presil
