// What a process of the run asks of the board, and what the board answers. Everything is plain data
// of fixed width, and nothing names a device or a processor.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace presil::link {

inline constexpr std::uint64_t page_bytes = 4096;
inline constexpr std::uint64_t forever = ~std::uint64_t{0};  // as a time-out

// Each comment names the fields of Request that the call uses, and its result. A system call's
// result is its own, or -errno.
enum class Call : std::uint32_t {
  // A process's life.
  join,          // value: its Mailbox's segment; payload: its program's name. Gives its number
  fork,          // value: the child's Mailbox's segment. Gives the child's number
  adopt,         // as fork, but from a child that has run unknown for a while
  place_arena,   // address: where the process has mapped the arena, with no access
  define_stack,  // payload: StackEntry records. Gives the number for Request::stack
  exit,
  crash,           // value: the signal
  output_flushed,  // after a reply with flush_output
  collect,         // for a reply's further actions

  // System calls on a device node, which `file` names.
  open,
  map,  // address, or 0 for any; length; value: the offset; protection; mode: the flags
  // mode: the request; address: the argument; payload: what it points at, and then as many words as
  // `value` says. It may give needs_word.
  ioctl,
  read,   // address; length. Gives -EAGAIN where it would block
  write,  // address; length; payload: the bytes
  // mode: the events. Gives those that are ready, and as the value how often it has become ready
  poll,
  bad_pointer,  // address: of a copy_out that failed. Gives the call's result instead

  // System calls on memory, and sleeps.
  unmap,                // address; length; mode: the Unmapping
  protect,              // address; length; protection
  owns,                 // address; length. Gives 1 if any of it is the board's
  prepare_for_syscall,  // address; length; protection. Gives 1 if finish_syscall must follow
  finish_syscall,       // address; length; value: how many bytes the kernel wrote there
  // value: nanoseconds. The reply's value has those that are left, to ask for again.
  sleep,  // gives 1 if they need not be slept
  wait,   // for the nodes that were just polled; mode: 1 if for nothing else. Gives 1 if the board
          // is idle

  // Instructions that trapped. Each gives an Access.
  load,       // address; length; mode: the BytesUsed. The reply's payload has the bytes
  store,      // address; length; value: up to 8 bytes, or else the payload has them
  overwrite,  // address; length: whole pages that one instruction is about to fill
  probe,      // address; protection. Is the access possible without the board's help?
  open_page,  // as probe, for an instruction that the client cannot carry out; payload: its name
};

// The result of an ioctl whose argument points at more of the program's memory. The client asks
// again, with a further ProgramWord from the address that is the reply's value.
inline constexpr std::int64_t needs_word = -512;  // no errno has that number
inline constexpr std::uint64_t max_words = 4;

struct ProgramWord {
  std::uint64_t address = 0;
  std::uint64_t is_readable = 0;
  std::array<std::byte, 8> bytes{};
};

enum class Access : std::int64_t {
  done,
  retry,       // the processor can do it now
  trap,        // it must go through load and store
  fault,       // a real one
  not_mapped,  // by the board, so it is the program's own memory
};

// Which bytes of a load the code depends on. The C library's string functions load whole vectors,
// and so bytes that they were not asked for.
enum class BytesUsed : std::uint32_t {
  all,
  first,    // at least its first
  unknown,  // perhaps none, if it goes on from bytes that it did want
};

enum class Unmapping : std::uint32_t {
  by_munmap,
  by_mapping_over,  // the process is about to put another mapping there
};

// An open node.
struct File {
  std::uint16_t node = 0;  // its index in Link::nodes
  bool readable = false;
  bool writable = false;
  bool is_synchronous = false;  // O_SYNC
  std::array<std::uint8_t, 3> unused{};
  std::uint64_t serial = 0;  // tells one open of a node from another
};

struct Thread {
  std::uint32_t number = 0;  // the main thread is 1, and others count on as they use the board
  std::int32_t id = 0;       // the kernel's
  std::array<char, 16> name{};
};

struct Request {
  Call call{};
  std::uint32_t process = 0;
  Thread thread;
  std::uint32_t stack = 0;  // 0 for none
  // Has the program's own code run since this thread's last request?
  bool program_has_run = false;
  bool single_threaded = false;
  bool is_continued = false;  // a further request of one sleep or wait
  bool is_posted = false;     // the program has gone on; a load has given it `value`
  File file;
  std::uint32_t mode = 0;
  std::uint32_t protection = 0;
  std::uint32_t payload_bytes = 0;
  std::uint64_t address = 0;
  std::uint64_t length = 0;
  std::uint64_t value = 0;
  std::uint64_t pc = 0;  // of an instruction that trapped
};

// One frame of a stack. The path of its program or library follows it.
struct StackEntry {
  std::uint64_t offset = 0;
  std::uint64_t path_bytes = 0;
};

// What only the process itself can do to its memory.
struct Action {
  enum class Kind : std::uint32_t {
    protect,        // value: the protection
    close_arena,    // takes all access away from the whole arena
    populate,       // new pages are about to be used
    alias,          // value: the address in the arena whose pages are to appear here too
    release,        // the range, outside the arena, is the board's no longer
    add_window,     // the range holds registers; value: its protection
    remove_window,  // and no longer
    copy_out,       // value: where in the reply's payload the bytes for the range are
  };
  Kind kind{};
  std::uint32_t unused = 0;
  std::uint64_t address = 0;
  std::uint64_t length = 0;
  std::uint64_t value = 0;
};

struct Reply {
  std::int64_t result = 0;
  std::uint64_t value = 0;  // a second result, where the call says so
  std::uint32_t action_count = 0;
  std::uint8_t exit_status = 0;  // unless it is 0, the process exits with it
  bool more_actions = false;
  bool flush_output = false;   // the run is about to end
  bool stop_debugger = false;  // at a finding
  bool device_busy = false;
};

}  // namespace presil::link
