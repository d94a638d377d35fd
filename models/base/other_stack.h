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
  OtherStack(const void* begin, std::size_t bytes) { enter(begin, bytes); }
  ~OtherStack() { leave(); }

  // Also for after a longjmp past the destructor.
  static void leave() {
    if (own_ != nullptr) enter(own_, own_bytes_);
  }

  // Its frames will never return.
  static void abandon(const void* begin, std::size_t bytes) {
    __asan_unpoison_memory_region(begin, bytes);
  }

 private:
  static void enter(const void* begin, std::size_t bytes) {
    void* moved_frames = nullptr;  // the program's, which would be freed unless they are asked for
    const bool known = own_ != nullptr;
    __sanitizer_start_switch_fiber(&moved_frames, begin, bytes);
    __sanitizer_finish_switch_fiber(moved_frames, known ? nullptr : &own_,
                                    known ? nullptr : &own_bytes_);
  }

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
