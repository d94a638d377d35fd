// The one handler of SIGSYS, which Linux sends in place of a system call that presil has asked to
// see. Any other SIGSYS goes to the program's own action.
#pragma once

#include <ucontext.h>

namespace presil::mlu {

// What has stopped the call. The values are those of si_code.
enum class TrapSource { seccomp = 1, user_dispatch = 2 };

// The context's registers hold the call's number and arguments. Returns false for a call that is
// not its own.
using SystemCallHandler = bool (*)(ucontext_t& context);

// Call it again whenever the program may have replaced the signal's action.
void handle_system_calls(TrapSource source, SystemCallHandler handler);

// Makes the call from presil's own code, and returns Linux's result: a negative errno on failure.
long carry_out_system_call(const ucontext_t& context);

}  // namespace presil::mlu
