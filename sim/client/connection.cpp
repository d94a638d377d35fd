#include "sim/client/connection.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "sim/board/link/waiting.h"
#include "sim/client/actions.h"
#include "sim/client/bytes_used.h"
#include "sim/client/entry.h"
#include "sim/client/environment.h"
#include "sim/client/mailbox.h"
#include "sim/client/signals.h"
#include "sim/client/stack_cache.h"
#include "sim/client/x86_64/system_call.h"
#include "util/native/page_allocator.h"

namespace presil::client {
namespace {

using link::Call;
using link::Request;

constinit std::atomic<std::uint32_t> process_number = 0;
// In a page that any kind of fork clears. `_Fork` and `clone` run no handler of pthread_atfork.
constinit bool* is_known_to_board = nullptr;
constinit std::uint32_t threads_numbered = 0;
constinit std::uint64_t latest_value = 0;
constinit std::uint64_t answer_count = 0;

struct ThisThread {
  std::uint32_t process = 0;  // in which it got its number
  link::Thread thread;
};
constinit thread_local ThisThread this_thread;
constinit thread_local bool is_continued = false;

struct Child {
  std::uint32_t number = 0;
  Mailbox mailbox;
};
constinit thread_local Child forked_child;

link::Link& the_link() { return *find_link(); }

void flush_output() {
  if (ftrylockfile(stdout) != 0) return;
  fflush_unlocked(stdout);
  funlockfile(stdout);
}

void await_answer() {
  link::Link& link = the_link();
  if (link::await_answer(link)) return;
  flush_output();
  if (link.exit_status == 0) give_up("`presil run` has ended, so this process cannot go on", "");
  _exit(static_cast<int>(link.exit_status));
}

const link::Thread& identify_thread() {
  if (this_thread.process == process_number) return this_thread.thread;
  link::Thread& thread = this_thread.thread;
  thread.id = static_cast<std::int32_t>(kernel(SYS_gettid));
  thread.number = thread.id == kernel(SYS_getpid) ? 1 : ++threads_numbered;
  kernel(SYS_prctl, PR_GET_NAME, thread.name.data());
  this_thread.process = process_number;
  return thread;
}

void queue(Request request) {
  link::Link& link = the_link();
  request.process = process_number;
  request.is_continued = is_continued;
  request.single_threaded = __libc_single_threaded != 0;
  request.program_has_run = !std::exchange(current_entry()->has_asked, true);
  const std::uint32_t count = link.queued.load(std::memory_order_relaxed);
  link.request(count) = request;
  link.queued.store(count + 1, std::memory_order_release);
}

// One question and its answer.
const link::Reply& exchange(Request request, std::span<const std::byte> payload = {}) {
  link::Link& link = the_link();
  request.payload_bytes = std::min(payload.size(), link.question_payload.size());
  std::copy_n(payload.data(), request.payload_bytes, link.question_payload.data());
  queue(request);
  link::ring_board(link);
  await_answer();
  ++answer_count;
  if (link.reply.exit_status != 0) _exit(link.reply.exit_status);
  return link.reply;
}

// The question, and those that its answer calls for.
std::int64_t converse(Request request, std::span<const std::byte> payload) {
  const link::Reply& reply = exchange(request, payload);
  std::int64_t result = reply.result;
  latest_value = reply.value;
  for (;;) {
    current_entry()->stop_debugger |= reply.stop_debugger;
    const std::optional<std::uint64_t> bad_pointer =
        carry_out(std::span(the_link().actions).first(reply.action_count));
    if (reply.flush_output) {
      flush_output();
      request.call = Call::output_flushed;
    } else if (bad_pointer) {
      request.call = Call::bad_pointer;
      request.address = *bad_pointer;
    } else if (reply.more_actions) {
      request.call = Call::collect;
    } else {
      return result;
    }
    exchange(request);
    if (request.call == Call::bad_pointer) result = reply.result;
  }
}

void become(std::uint32_t number) {
  process_number = number;
  threads_numbered = 1;
  *is_known_to_board = true;
}

// The lock is held from the board's copy of this process until the fork, so the copy stays true.
void before_fork() {
  forked_child.number = 0;
  if (!has_joined()) return;
  Entry entry{.stays_inside = true};
  enter(entry, [] {
    forked_child.mailbox = Mailbox::create();
    const auto segment = static_cast<std::uint64_t>(forked_child.mailbox.segment);
    forked_child.number = ask({.call = Call::fork, .value = segment});
  });
}

void after_fork_in_parent() {
  if (forked_child.number == 0) return;
  forked_child.mailbox.detach();
  leave_after_fork(false);
}

void after_fork_in_child() {
  if (forked_child.number == 0) return;
  use_mailbox(forked_child.mailbox);
  become(forked_child.number);
  leave_after_fork(true);
}

void at_exit(void* /*unused*/) {
  if (has_joined()) inside([] { return ask({.call = Call::exit}); });
}

[[gnu::constructor]] void register_handlers() {
  // With no library handle this runs after every destructor that could still free a buffer.
  abi::__cxa_atexit(at_exit, nullptr, nullptr);
  // The first to be registered is the last before a fork, so the program's may use the board.
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

// Returns the segment of the process's new mailbox.
std::uint64_t make_own_mailbox() {
  const Mailbox mailbox = Mailbox::create();
  use_mailbox(mailbox);
  return mailbox.segment;
}

void join() {
  link::Link& link = the_link();
  if (link.no_board[0] != 0) {
    flush_output();
    link.board_was_missed = 1;
    give_up(link.no_board.data(), "");
  }
  is_known_to_board = static_cast<bool*>(allocate_pages(link::page_bytes));
  madvise(is_known_to_board, link::page_bytes, MADV_WIPEONFORK);
  const std::string_view name = program_invocation_short_name;
  become(
      converse({.call = Call::join, .value = make_own_mailbox()}, std::as_bytes(std::span(name))));
  find_string_functions();
  install_handlers();
}

void be_adopted() { become(converse({.call = Call::adopt, .value = make_own_mailbox()}, {})); }

std::uint32_t define_stack(std::span<const std::byte> frames) {
  return converse({.call = Call::define_stack}, frames);
}

// A place stays free for the next question, and one for a question whose caller is killed.
bool has_space_to_post() {
  const link::Link& link = the_link();
  return link.queued - link.asked + 2 < link.requests.size();
}

// Who asks, and from where.
void sign(Request& request) {
  if (process_number == 0) join();
  if (!*is_known_to_board) be_adopted();
  request.thread = identify_thread();
  request.stack = number_of_stack(*current_entry(), define_stack);
}

}  // namespace

std::int64_t ask(Request request, std::span<const std::byte> payload) {
  sign(request);
  return converse(request, payload);
}

bool try_to_post_write(Request request, std::uint64_t register_offset) {
  link::Link& link = the_link();
  const link::Posting& posting = link.posting;
  if (!posting.open || request.length != posting.bytes || register_offset % posting.bytes != 0) {
    return false;
  }
  const std::uint64_t index = register_offset / posting.bytes;
  if (index >= posting.registers.size() || !posting.registers[index]) return false;
  if (!has_space_to_post()) return false;
  sign(request);
  if (link.forecast.reads_left != 0) link.forecast.reads_left = 0;
  request.is_posted = true;
  queue(request);
  return true;
}

std::optional<std::uint64_t> try_to_post_read(Request request, std::uint64_t register_offset) {
  link::Link& link = the_link();
  link::Forecast& forecast = link.forecast;
  if (forecast.reads_left == 0 || request.length != link.posting.bytes || !has_space_to_post()) {
    return std::nullopt;
  }
  sign(request);  // which may ask a question, and so change the forecast
  const std::span known = std::span(forecast.registers).first(forecast.register_count);
  const auto found = std::ranges::find(known, register_offset, &link::Forecast::Register::offset);
  if (forecast.reads_left == 0 || found == known.end()) return std::nullopt;
  --forecast.reads_left;
  request.is_posted = true;
  request.value = found->value;
  queue(request);
  return request.value;
}

const std::byte* answer_payload() { return the_link().answer_payload.data(); }

std::uint64_t answer_value() { return latest_value; }

Continuation::Continuation() { is_continued = true; }
Continuation::~Continuation() { is_continued = false; }

int calling_thread_id() {
  const bool is_known = process_number != 0 && *is_known_to_board;
  return is_known ? identify_thread().id : static_cast<int>(kernel(SYS_gettid));
}

std::uint64_t answers() { return answer_count; }

bool takes_posted_writes() { return the_link().posting.open; }

bool is_device_busy() { return the_link().reply.device_busy; }

// A request that it queued and did not ask is carried out with the next question, as a posted one.
void take_over_from_dead_caller() {
  link::Link& link = the_link();
  link::ring_board(link);
  await_answer();
}

bool has_joined() { return process_number != 0; }

bool sleeps_move_time() {
  const link::Link* link = find_link();
  return this_thread.process != 0 || (link != nullptr && link->needs_time != 0);
}

void* in_c_library(const char* name) {
  return dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name);
}

}  // namespace presil::client
