// Tells AddressSanitizer, in a build that has it, of a stack that is not the thread's own.
#pragma once

#include <cstddef>

#ifdef PRESIL_SANITIZER_RUNTIME
#include <sanitizer/asan_interface.h>
#endif

namespace presil {

#ifdef PRESIL_SANITIZER_RUNTIME

// It is in use for the life of this object.
class OtherStack {
 public:
  OtherStack(const void* begin, std::size_t bytes) {
    __sanitizer_start_switch_fiber(nullptr, begin, bytes);
    const bool known = own_ != nullptr;
    __sanitizer_finish_switch_fiber(nullptr, known ? nullptr : &own_,
                                    known ? nullptr : &own_bytes_);
  }
  ~OtherStack() { leave(); }

  // Also for after a longjmp past the destructor.
  static void leave() {
    if (own_ == nullptr) return;
    __sanitizer_start_switch_fiber(nullptr, own_, own_bytes_);
    __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
  }

  // Its frames will never return.
  static void abandon(const void* begin, std::size_t bytes) {
    __asan_unpoison_memory_region(begin, bytes);
  }

 private:
  static inline thread_local const void* own_ = nullptr;
  static inline thread_local std::size_t own_bytes_ = 0;
};

#else

struct [[maybe_unused]] OtherStack {
  OtherStack(const void* /*begin*/, std::size_t /*bytes*/) {}
  static void leave() {}
  static void abandon(const void* /*begin*/, std::size_t /*bytes*/) {}
};

#endif

}  // namespace presil
