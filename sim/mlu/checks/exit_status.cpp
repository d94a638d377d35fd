// Every way out of a process is the C library's exit_group system call, and a seccomp filter sends
// that to a handler. The filter lasts through exec, so it names the place of this process's C
// library, which the next program has somewhere else.
#include "sim/mlu/checks/exit_status.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/mlu/checks/system_call_traps.h"
#include "util/os/error.h"

namespace presil::mlu {
namespace {

constexpr std::uint32_t status_bits = 0xff;
constexpr unsigned long query_only = 0xffffffff;

pid_t failed_process = 0;  // a forked child has a status of its own

bool on_exit_group(ucontext_t& context) {
  greg_t* const registers = context.uc_mcontext.gregs;
  if (registers[REG_RAX] != SYS_exit_group) return false;
  if (getpid() == failed_process) registers[REG_RDI] = exit_after_finding;
  carry_out_system_call(context);
  return true;
}

// Traps exit_group(0) from code between two addresses that have the same upper half.
bool add_filter(std::uint64_t first, std::uint64_t last) {
  constexpr std::uint32_t caller = offsetof(seccomp_data, instruction_pointer);
  const auto upper = static_cast<std::uint32_t>(first >> 32);
  // A jump's last two numbers say how many statements it skips if its test holds, and if not.
  auto statements = std::to_array<sock_filter>(
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 8),
       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
       BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, status_bits, 6, 0),
       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, caller + 4),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, upper, 0, 4), BPF_STMT(BPF_LD | BPF_W | BPF_ABS, caller),
       BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, static_cast<std::uint32_t>(first), 0, 2),
       BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, static_cast<std::uint32_t>(last), 1, 0),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
  const sock_fprog program{statements.size(), statements.data()};
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                 SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}

bool trap_exits() {
  // Without address randomisation, as in a debugger, the next program's library is where ours is.
  if ((personality(query_only) & ADDR_NO_RANDOMIZE) != 0) return false;
  dl_find_object library{};
  if (_dl_find_object(const_cast<char*>(gnu_get_libc_version()), &library) != 0) return false;
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return false;
  const auto first = reinterpret_cast<std::uint64_t>(library.dlfo_map_start);
  const auto last = reinterpret_cast<std::uint64_t>(library.dlfo_map_end) - 1;
  const std::uint64_t boundary = last >> 32 << 32;
  if (boundary <= first) return add_filter(first, last);
  return add_filter(first, boundary - 1) && add_filter(boundary, last);
}

}  // namespace

bool replace_exit_status_zero() {
  failed_process = getpid();
  handle_system_calls(TrapSource::seccomp, on_exit_group);
  static const bool is_trapped = trap_exits();
  return is_trapped;
}

}  // namespace presil::mlu
