#include "sim/board/device/poll_watch.h"

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "sim/board/processes/thread_states.h"

namespace presil::fpga {
namespace {
using namespace std::chrono_literals;

constexpr std::size_t max_reads = 16;  // in one loop
constexpr std::size_t max_threads = 1024;
constexpr std::uint64_t fewest_unchanged = 20;
constexpr auto look_interval = 40ms;
constexpr auto doubt_after = 5s;
// A loop that computes longer than this between reads has work of its own.
constexpr auto longest_turn = 100us;
// A slower loop that does not read the interrupt register is a monitor, with an end of its own.
constexpr auto slowest_status_poll = 5ms;

bool is_of_another_register(const PollWatch::Read& read) { return !read.is_of_interrupts; }

}  // namespace

void PollWatch::enter(pid_t thread, std::uint64_t activity) {
  if (thread != id_ || threads_.empty()) {
    if (threads_.size() >= max_threads) {
      std::erase_if(threads_, [](const auto& it) { return kill(it.first, 0) != 0; });
    }
    id_ = thread;
    current_ = &threads_[thread];
  }
  if (std::exchange(current_->activity, activity) == activity) return;
  current_->reads.clear();
  current_->unchanged = 0;
}

bool PollWatch::repeats(std::uintptr_t pc, std::uint64_t offset) const {
  return std::ranges::any_of(current_->reads,
                             [&](const Read& it) { return it.pc == pc && it.offset == offset; });
}

bool PollWatch::awaits_interrupt() const {
  return !std::ranges::all_of(current_->reads, is_of_another_register);
}

void PollWatch::on_read(const Read& read) {
  Thread& thread = *current_;
  const auto earlier = std::ranges::find_if(
      thread.reads, [&](const Read& it) { return it.pc == read.pc && it.offset == read.offset; });
  if (earlier != thread.reads.end() && earlier->value == read.value) {
    if (thread.unchanged++ == 0) thread.judged = 0;
    thread.last = awaits_interrupt() ? Before::wait_for_interrupt : Before::access;
    return;
  }
  if (earlier != thread.reads.end() || thread.reads.size() == max_reads) thread.reads.clear();
  thread.reads.push_back(read);
  thread.unchanged = 0;
  thread.last = Before::access;
}

// A plain write may change what any register reads, except the interrupt register.
void PollWatch::on_write() {
  if (std::erase_if(current_->reads, is_of_another_register) != 0) current_->unchanged = 0;
  current_->last = Before::access;
}

PollWatch::Before PollWatch::on_sleep() { return std::exchange(current_->last, Before::other); }

bool PollWatch::others_are_stuck() const {
  const auto is_polling = [&](pid_t id) {
    const auto known = threads_.find(id);
    if (known == threads_.end()) return false;
    const Thread& other = known->second;
    return id == id_ ||
           (other.activity == current_->activity && other.unchanged >= fewest_unchanged &&
            current_->latest - other.latest < look_interval);
  };
  return !any_thread_may_act(run_pid_, is_polling);
}

bool PollWatch::is_alone() {
  Thread& thread = *current_;
  if (const Clock::time_point now = Clock::now(); now >= thread.is_alone_until) {
    thread.is_alone = !any_thread_may_act(run_pid_, [&](pid_t id) { return id == id_; });
    thread.is_alone_until = now + look_interval;
  }
  return thread.is_alone;
}

bool PollWatch::is_soon_alone() {
  for (int looks = 0; looks < 4 && !is_alone(); ++looks) {
    std::this_thread::sleep_for(1ms);
    current_->is_alone_until = {};
  }
  return is_alone();
}

PollWatch::Verdict PollWatch::judge(Seconds timeout) {
  Thread& thread = *current_;
  if (thread.unchanged < 2 || timeout == 0s) return Verdict::fine;
  thread.latest = Clock::now();
  if (thread.judged++ == 0) {
    thread.since = thread.latest;
    thread.next_look = thread.since + std::chrono::duration_cast<Clock::duration>(timeout);
    thread.cpu_since = cpu_time_of(id_);
    thread.stuck_looks = 0;
    thread.doubted = false;
  }
  if (thread.latest < thread.next_look || thread.unchanged < fewest_unchanged) return Verdict::fine;
  thread.next_look = thread.latest + look_interval;

  // Two looks, since a thread that waits for the board's lock is about to act.
  const bool only_polls =
      cpu_time_of(id_) - thread.cpu_since < thread.judged * longest_turn &&
      (awaits_interrupt() || thread.latest - thread.since < thread.judged * slowest_status_poll);
  thread.stuck_looks = only_polls && others_are_stuck() ? thread.stuck_looks + 1 : 0;
  if (thread.stuck_looks == 2) return Verdict::hung;
  const bool overdue = thread.latest - thread.since > timeout + doubt_after;
  return overdue && !std::exchange(thread.doubted, true) ? Verdict::doubtful : Verdict::fine;
}

}  // namespace presil::fpga
