// How each side of the link waits for the other.
//
// Waking a sleeper on an idle core takes some 30 us, so a short wait is spent awake: spinning if
// the other side has a core of its own, and yielding if they share one. A yield hands a whole time
// slice to any third process on that core, so after one such stall both sides sleep for a while.
#pragma once

#include <cstdint>

#include "sim/board/link/link.h"

namespace presil::link {

// How long a board on a processor of its own waits for a question before it sleeps.
inline constexpr std::uint64_t board_spins_ns = 200'000;

std::uint64_t now_ns();

// Returns when the word is no longer `value`, after a wake, or after that long unless it is 0.
void sleep_on(Word& word, std::uint32_t value, std::uint64_t timeout_ns = 0);
void wake(Word& word);

[[nodiscard]] inline bool is_contended(const Link& link, std::uint64_t time_ns) {
  return time_ns < link.contended_until_ns.load(std::memory_order_relaxed);
}

// ---- For the holder of the lock.

// Makes the latest request a question.
void ring_board(Link& link);
// False if the run has ended instead.
[[nodiscard]] bool await_answer(Link& link);

// ---- For the board.

// Returns once the doorbell is no longer `rung`. An idle board uses no processor time.
// With a time-out that is not 0, it returns false once it has slept for that long.
bool await_doorbell(Link& link, std::uint32_t rung, std::uint64_t timeout_ns);
// The reply is in place for the requests up to that one.
void answer(Link& link, std::uint32_t requests);

}  // namespace presil::link
