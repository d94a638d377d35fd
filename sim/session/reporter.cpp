#include "sim/session/reporter.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <tuple>
#include <utility>

#include "sim/session/collector.h"
#include "sim/session/shared_log.h"
#include "sim/session/variables/variables.h"
#include "traces/events/codec.h"
#include "util/codec/codec.h"
#include "util/os/error.h"

namespace presil {
namespace {

constexpr std::size_t longest_line = 64 << 10;

// A system call for each event would cost more than the event. Any kind of fork clears this page.
pid_t process_id() {
  static pid_t* const known = [] {
    void* page =
        mmap(nullptr, sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return madvise(page, sizeof(pid_t), MADV_WIPEONFORK) == 0 ? static_cast<pid_t*>(page) : nullptr;
  }();
  if (known == nullptr) return getpid();
  if (*known == 0) *known = getpid();
  return *known;
}

[[noreturn]] void fail_alone(std::string_view message) {
  write_all(STDERR_FILENO, fmt::format("presil: {}\n", message));
  _exit(exit_own_failure);
}

// A program run directly has a log too, and reads it itself.
class LogReporter final : public Reporter {
 public:
  LogReporter() { own_collector_.emplace(log_); }
  explicit LogReporter(const std::string& path)
      : log_(path), settings_(codec::from_bytes<Settings>(log_.next(nullptr)->text())) {}

  [[nodiscard]] bool under_run() const override { return !own_collector_; }
  [[nodiscard]] const Settings& settings() const override { return settings_; }
  [[nodiscard]] std::uint64_t error_count() const override { return error_count_; }
  [[nodiscard]] std::string closing_line() const override {
    return own_collector_ ? own_collector_->summary() : "";
  }
  Counter& simulated_ns() override { return log_.header().simulated_ns; }
  void name_board(std::string_view name) override { append(Record::Type::board, name); }

  bool report(const Finding& finding) override {
    Record*& record =
        findings_[{finding.thread.process, finding.kind, finding.rule, finding.stack}];
    const Severity severity = settings_.strict ? Severity::error : finding.severity;
    const bool is_new = record == nullptr;
    if (is_new) {
      LocatedFinding located = locate(finding, locator_);
      located.severity = severity;
      record = &append(Record::Type::finding, codec::to_bytes(located));
      wake_and_wait(record->handled);
    } else {
      ++record->value;
    }
    if (record->suppressed) return false;
    if (severity == Severity::error) ++error_count_;
    return is_new;
  }

  void locate_frames_with(FrameLocator locator) override {
    locator_ = std::move(locator);
    encoded_stacks_.clear();
  }

  // Only a log in a file of its own need not keep in step with the program's output.
  void say(Channel channel, std::string_view text, const Stack& stack) override {
    if (std::exchange(lines_owner_, process_id()) != process_id()) {
      lines_ = open_ring(Record::Type::lines).release();
    }
    const auto [frames, is_new] = encoded_stacks_.try_emplace(stack);
    if (is_new) frames->second = codec::to_bytes(locate(stack, locator_));
    const std::string line =
        codec::to_bytes(EncodedLine{channel, text.substr(0, longest_line), frames->second});
    if (lines_->wrote(line.copy(await_space(*lines_, line.size()), line.size()))) {
      sem_post(&log_.header().wake);
    }
    if (channel != Channel::log || settings_.log != LogMode::apart) {
      await_space(*lines_, Ring::capacity);
    }
  }

  Counter& counter(std::string_view section, std::string_view row,
                   std::string_view field) override {
    const std::string key = codec::to_bytes(CounterName{section, row, field});
    Record*& record = counters_[key];
    if (record == nullptr) record = &append(Record::Type::counter, key);
    return record->value;
  }

  // After a fork the parent's ring is not mapped, so it is left as it is.
  bool open_events() override {
    if (std::exchange(ring_owner_, process_id()) == process_id()) return false;
    ring_ = open_ring(Record::Type::events).release();
    return true;
  }

  std::unique_ptr<Ring> open_waves() override { return open_ring(Record::Type::waves); }

  void send(Ring& ring, std::string_view bytes) override {
    while (!bytes.empty()) {
      const std::size_t count = std::min(bytes.size(), Ring::capacity / 2);
      ring.wrote(bytes.copy(await_space(ring, count), count));
      bytes.remove_prefix(count);
    }
  }

  void send_board(std::string_view family, std::string_view name, std::string_view file,
                  std::uint64_t period_ps) override {
    send(event::Board{family, name, file, name_of(settings_.engine), settings_.seed,
                      settings_.rtl.stall_percent.value_or(0), period_ps});
  }

  void send(const event::Event& event) override try {
    char* const place = await_space(*ring_, event::max_event_bytes);
    if (ring_->wrote(event::encode(event, place) - place)) sem_post(&log_.header().wake);
  } catch (const Error& error) {
    fail(error.what());
  }

  [[noreturn]] void end_after_finding() override {
    append(Record::Type::end, "");
    sem_post(&log_.header().wake);
    _exit(exit_after_finding);
  }

  [[noreturn]] void fail(std::string_view message) override {
    try {
      wake_and_wait(log_.append(Record::Type::failure, message).handled);
    } catch (const Error&) {
      fail_alone(message);
    }
    _exit(exit_own_failure);
  }

 private:
  Record& append(Record::Type type, std::string_view text) {
    try {
      return log_.append(type, text);
    } catch (const Error& error) {
      fail(error.what());
    }
  }

  std::unique_ptr<Ring> open_ring(Record::Type type) try {
    Record& request = append(type, "");
    wake_and_wait(request.handled);
    if (request.value == 0) _exit(exit_own_failure);
    return std::make_unique<Ring>(static_cast<int>(request.value - 1));
  } catch (const Error& error) {
    fail(error.what());
  }

  char* await_space(Ring& ring, std::size_t bytes) {
    for (;;) {
      if (char* place = ring.space_for(bytes)) return place;
      wake_and_wait(ring.space_freed());
    }
  }

  void wake_and_wait(sem_t& answer) {
    if (own_collector_) {
      own_collector_->drain();
      own_collector_->stop_symbolizer();
      return;
    }
    sem_post(&log_.header().wake);
    for (;;) {
      timespec deadline{};
      clock_gettime(CLOCK_MONOTONIC, &deadline);
      ++deadline.tv_sec;
      if (sem_clockwait(&answer, CLOCK_MONOTONIC, &deadline) == 0) return;
      if (!log_.maker_lives()) {
        fail_alone("`presil run` has ended, so this process cannot go on");
      }
    }
  }

  SharedLog log_;
  Settings settings_;
  FrameLocator locator_ = locate_in_this_process;
  std::optional<Collector> own_collector_;
  std::map<std::tuple<std::uint32_t, Kind, std::string, Stack>, Record*> findings_;
  std::map<std::string, Record*> counters_;
  std::map<Stack, std::string> encoded_stacks_;
  Ring* lines_ = nullptr;
  pid_t lines_owner_ = 0;
  Ring* ring_ = nullptr;
  pid_t ring_owner_ = 0;
  std::uint64_t error_count_ = 0;
};

}  // namespace

Reporter& Reporter::instance() {
  static Reporter* const reporter = [] {
    try {
      const char* path = std::getenv(session_variable);
      return path != nullptr ? new LogReporter(path) : new LogReporter();
    } catch (const Error& error) {
      fail_alone(error.what());
    }
  }();
  return *reporter;
}

}  // namespace presil
