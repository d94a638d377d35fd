// The shared memory between a run's processes and its board. `presil run` makes it.
//
// One thread of the whole run at a time holds the lock, and queues requests. The last of them is a
// question: it wakes the board, which carries out all of them in order and answers that one. So a
// register access that needs no answer is posted, and is still seen before any later access.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <bitset>
#include <cstddef>
#include <cstdint>

#include "sim/board/link/messages.h"

namespace presil::link {

// Its value is "ID:PID:NAME:NAME:": the link's System V segment, `presil run`, and the nodes in
// /dev, for a process that cannot reach the link and must say so.
inline constexpr const char* variable = "PRESIL_LINK";

inline constexpr std::size_t cache_line_bytes = 64;
inline constexpr std::uint64_t huge_page_bytes = 2 << 20;

using Word = std::atomic<std::uint32_t>;  // what a futex waits on

struct Node {
  enum class Type : std::uint8_t {
    device,
    attribute,  // a file of the board's sysfs that can be written
    absent,     // the board still hears of an attempt to open it
  };

  std::array<char, 192> folder{};  // "/dev"
  std::array<char, 62> name{};     // a last * stands for any number
  Type type = Type::device;
  std::uint32_t number = 0;  // its major and minor, as stat gives them; 0 if that is not modelled
  bool maps_low = false;     // below 2 GiB, while there is room
};

// The memory that holds the CPU's view of every buffer. Each process maps all of it, on a multiple
// of huge_page_bytes, and gives access to the parts that are its buffers.
struct Arena {
  std::uint64_t bytes = 0;
  std::uint64_t window_bytes = 0;  // at its start, which hold no memory
  std::int32_t segment = -1;       // of System V, unless it is a file
  std::array<char, 60> path{};
};

// Register writes that may be posted while `open`: those of `bytes`, at the chosen multiples of it.
struct Posting {
  std::uint32_t bytes = 0;
  bool open = false;
  std::bitset<1024> registers;
};

// What some registers will read, in accesses of Posting::bytes. Such a read is posted too. It holds
// until the next request of any other kind.
struct Forecast {
  struct Register {
    std::uint64_t offset = 0;
    std::uint64_t value = 0;
  };
  std::uint32_t reads_left = 0;
  std::uint32_t register_count = 0;
  std::array<Register, 3> registers{};
};

struct Link {
  // ---- Set by `presil run` before any other process starts.
  std::int32_t run_pid = 0;
  std::uint32_t node_count = 0;
  std::array<Node, 272> nodes;
  // Paths in these folders lie below root_folder. That is empty for a board with no sysfs.
  std::array<char, 192> root_folder{};
  std::array<std::array<char, 64>, 8> redirected{};
  std::array<char, 256> no_board{};  // why a node cannot be used, in a run that has no board
  pthread_mutex_t run_alive{};       // robust, and held by `presil run` until it ends

  // ---- The run's end.
  Word board_was_missed = 0;  // a process has printed no_board
  Word stop_board = 0;
  Word is_out_of_time = 0;  // set before stop_board
  Word exit_status = 0;     // once it is not 0, a process that needs the board exits with it

  // ---- Set by the board before its first answer.
  Arena arena;

  // ---- Written by the holder of the lock.
  alignas(cache_line_bytes) pthread_mutex_t lock{};  // robust
  Word queued = 0;                                   // requests so far
  std::uint64_t contention_ns = 0;                   // how long the latest spell lasts

  alignas(cache_line_bytes) Word doorbell = 0;  // changes with each question, and with stop_board
  Word asked = 0;                               // requests up to the latest question
  std::atomic<std::uint64_t> asked_at_ns = 0;
  Word caller_sleeps = 0;
  std::atomic<std::int32_t> caller_cpu = -1;
  std::atomic<std::uint64_t> contended_until_ns = 0;  // other work wants the processors

  // ---- Written by the board.
  alignas(cache_line_bytes) Word answered = 0;  // requests so far
  Word board_sleeps = 0;
  Word needs_time = 0;  // a design is running, so the sleep of any thread clocks it
  std::atomic<std::int32_t> board_cpu = -1;
  std::uint64_t work_ns = 0;  // for the latest answer
  Reply reply;
  alignas(cache_line_bytes) Forecast forecast;  // the holder of the lock counts it down
  alignas(cache_line_bytes) Posting posting;
  alignas(cache_line_bytes) std::array<Action, 256> actions{};

  alignas(cache_line_bytes) std::array<Request, 128> requests{};  // a ring
  // The question's bytes, and the answer's. They start as zeros.
  alignas(cache_line_bytes) std::array<std::byte, 64 << 10> question_payload;
  alignas(cache_line_bytes) std::array<std::byte, 64 << 10> answer_payload;

  Request& request(std::uint32_t number) { return requests[number % requests.size()]; }
};

// A segment for each process that has joined. Through it the board changes the protection of that
// process's pages while another process asks. The process is gone once it no longer maps this.
struct Mailbox {
  Word sent = 0;
  Word done = 0;
  std::uint32_t action_count = 0;
  std::array<Action, 120> actions{};
};

}  // namespace presil::link
