// Defining a function that stands in front of the C library's.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cerrno>

#include "sim/client/x86_64/system_call.h"

// The assembler name keeps the definition clear of the headers' declarations and redirections.
#define HOOK(result, name, ...)                                                             \
  extern "C" [[gnu::visibility("default")]] result hook_##name(__VA_ARGS__) __asm__(#name); \
  extern "C" result hook_##name(__VA_ARGS__)

// The function that `name` would be without this library.
#define NEXT(name) (presil::client::next<&hook_##name>(#name))

#define NEXT_VERSION(name, version) (presil::client::next<&hook_##name>(#name, version))

namespace presil::client {

template <auto Hook>
auto next(const char* name, const char* version = nullptr) {
  static constinit std::atomic<decltype(Hook)> cached = nullptr;
  auto function = cached.load(std::memory_order_relaxed);
  if (function == nullptr) {
    void* found = version != nullptr ? dlvsym(RTLD_NEXT, name, version) : dlsym(RTLD_NEXT, name);
    function = reinterpret_cast<decltype(Hook)>(found);
    cached.store(function, std::memory_order_relaxed);
  }
  return function;
}

// For a function of the C library that returns an int.
inline int as_int(long result) { return static_cast<int>(result); }

// Turns -errno into the C library's convention.
inline long with_errno(long result) {
  if (result >= 0) return result;
  errno = static_cast<int>(-result);
  return -1;
}

}  // namespace presil::client
