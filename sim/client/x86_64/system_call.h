// A system call that no hook or sanitizer sees, and that leaves errno alone.
#pragma once

#include <array>

namespace presil::client {

// Returns -errno on failure.
template <typename... Args>
long kernel(long number, Args... args) {
  const std::array<long, 6> a{(long)args...};
  register long r10 __asm__("r10") = a[3];
  register long r8 __asm__("r8") = a[4];
  register long r9 __asm__("r9") = a[5];
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a[0]), "S"(a[1]), "d"(a[2]), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

}  // namespace presil::client
