// This process's conversation with the board. Unless it says otherwise, each function is called
// inside an Entry.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "sim/board/link/link.h"

namespace presil::client {

// Fills in who asks and from where, waits for the answer, and carries out its actions. Returns the
// result. The first question makes the process join the board. If the run ends, so does the
// process.
std::int64_t ask(link::Request request, std::span<const std::byte> payload = {});

// Queues a register write, if the board has said that it needs no answer.
[[nodiscard]] bool try_to_post_write(link::Request request, std::uint64_t register_offset);
// Queues a register read, if the board has said what it will give. Returns that.
std::optional<std::uint64_t> try_to_post_read(link::Request request, std::uint64_t register_offset);

// Of the latest answer.
const std::byte* answer_payload();
std::uint64_t answer_value();
// How many this process has had.
std::uint64_t answers();
// It does so only while no engine has work.
bool takes_posted_writes();
bool is_device_busy();

// While one exists, the calling thread's requests continue a call that has begun. It is made
// outside.
struct Continuation {
  Continuation();
  ~Continuation();
  Continuation(const Continuation&) = delete;
  Continuation& operator=(const Continuation&) = delete;
};

int calling_thread_id();

// The lock's last holder was killed, perhaps in the middle of a question.
void take_over_from_dead_caller();

// ---- These may be called from outside.

bool has_joined();

// Those of a thread that has ever used the device do, and any thread's while a design is running.
bool sleeps_move_time();

// A function of the C library itself, past presil's hooks and a sanitizer's.
void* in_c_library(const char* name);
template <typename Function>
Function* in_c_library(const char* name) {
  return reinterpret_cast<Function*>(in_c_library(name));
}

}  // namespace presil::client
