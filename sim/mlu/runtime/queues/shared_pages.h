// Watches some bytes of pages that hold other data too, such as a buffer on the stack.
//
// The pages are protected. An instruction that uses their other bytes is single-stepped with its
// page open. A system call would fail on them, so Linux hands each to a handler, which makes it
// with the pages open. That can be asked only for the calling thread, so the process must have no
// other.
//
// The handlers use only this object's own memory, since the heap may be among the protected pages.
#pragma once

#include <ucontext.h>

#include <array>
#include <atomic>
#include <bitset>
#include <cstdint>

namespace presil::mlu {

inline constexpr std::uintptr_t host_page_bytes = 4096;

class SharedPages {
 public:
  static constexpr std::size_t capacity = 16;

  // Why this process cannot be watched in this way now, or null if it can.
  static const char* obstacle();
  // Would the handlers, or Linux itself, need that page?
  static bool is_needed(std::uintptr_t page);

  // While it is not running: the bytes to watch, all in one page.
  void clear() { count_ = 0; }
  void watch(std::uintptr_t begin, std::uintptr_t end, bool reads_too);

  // Protects the pages, and has system calls trapped. It stops after that many single steps.
  void start(std::uint32_t max_steps);
  // `reason` is for a stop that its user has not asked for.
  void stop(const char* reason = nullptr);
  [[nodiscard]] bool is_running() const { return is_running_; }

  // Since the last start.
  [[nodiscard]] std::uint32_t steps() const { return steps_; }
  [[nodiscard]] const char* stop_reason() const { return stop_reason_; }

  // For the signal handlers.
  [[nodiscard]] bool protects(std::uintptr_t address) const;
  [[nodiscard]] bool watches(std::uintptr_t address, bool write) const;
  void begin_step(std::uintptr_t address, ucontext_t& context);
  // False if no step was under way.
  bool end_step(ucontext_t& context);
  void make_system_call(ucontext_t& context);

 private:
  struct Page {
    std::uintptr_t address = 0;
    bool is_open = true;
    bool is_readable = true;
    std::bitset<host_page_bytes> no_reads;
    std::bitset<host_page_bytes> no_writes;
  };

  // count_ if there is none.
  [[nodiscard]] std::size_t index_of(std::uintptr_t address) const;
  static void protect(const Page& page, bool open);
  static void set_open(Page& page, bool open);
  void set_all_open(bool open);

  std::array<Page, capacity> pages_{};
  std::size_t count_ = 0;
  // stop() itself may run on a protected page of the stack, so a handler can come between its
  // steps.
  std::atomic<bool> is_running_ = false;
  std::atomic<bool> is_stopping_ = false;
  int steps_under_way_ = 0;     // a handler may itself be stepped
  volatile char selector_ = 0;  // Linux reads it at each system call
  std::uint32_t steps_ = 0;
  std::uint32_t max_steps_ = 0;
  const char* stop_reason_ = nullptr;
};

}  // namespace presil::mlu
