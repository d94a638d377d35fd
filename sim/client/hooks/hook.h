// Defining a function that stands in front of the C library's.
#pragma once

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cerrno>

// The assembler name keeps the definition clear of the headers' declarations and redirections.
#define HOOK(result, name, ...)                                                             \
  extern "C" [[gnu::visibility("default")]] result hook_##name(__VA_ARGS__) __asm__(#name); \
  extern "C" result hook_##name(__VA_ARGS__)

// The function that `name` would be without this library.
#define NEXT(name) (presil::preload::next<&hook_##name>(#name))

namespace presil::preload {

template <auto Hook>
auto next(const char* name) {
  static constinit std::atomic<decltype(Hook)> cached = nullptr;
  auto function = cached.load(std::memory_order_relaxed);
  if (function == nullptr) {
    function = reinterpret_cast<decltype(Hook)>(dlsym(RTLD_NEXT, name));
    cached.store(function, std::memory_order_relaxed);
  }
  return function;
}

// A system call that no hook or sanitizer sees. Returns -errno on failure.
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

// Turns -errno into the C library's convention.
inline long with_errno(long result) {
  if (result >= 0) return result;
  errno = static_cast<int>(-result);
  return -1;
}

}  // namespace presil::preload
