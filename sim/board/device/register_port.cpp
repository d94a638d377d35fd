#include "sim/board/device/register_port.h"

#include <cstring>

#include "models/fpga/register_map.h"

namespace presil::fpga {
namespace {
using namespace std::chrono_literals;

constexpr std::uint32_t interrupt_register = offset_of("INTERRUPT");
// In a row. The board must see a poll soon, to tell a hang.
constexpr std::uint32_t max_posted_reads = 16;
constexpr PollWatch::Seconds usual_timeout = 600ms;
// After an injected fault the driver gets to run into its own time-out. Paddle-Mobile's is 6
// million.
constexpr std::uint64_t reads_after_fault = 10'000'000;

std::uint32_t first_part(std::uint32_t offset, std::size_t bytes) {
  return std::min<std::size_t>(bytes, 8 - offset % 8);
}

}  // namespace

RegisterPort::RegisterPort(Board& board) : board_(board), polls_(board.caller().link().run_pid) {
  const std::optional<double> seconds = board.caller().reporter().settings().hang_after_seconds;
  if (seconds) timeout_ = PollWatch::Seconds(*seconds);
  if (board.checks() == nullptr) return;
  const Report report = [&board](Finding finding) { board.caller().report(std::move(finding)); };
  races_.emplace(board.params().interface, report);
  activation_.emplace(board.params().interface, report);
}

link::Posting RegisterPort::posting() const {
  link::Posting posting{.bytes = register_bytes};
  for (const Register& it : registers) {
    const bool only_stores = it.access == Access::read_write || it.access == Access::write_restarts;
    if (only_stores && it.is_on(board_.params().interface)) {
      posting.registers.set(it.offset / register_bytes);
    }
  }
  return posting;
}

// The log and a debugger do so before the program goes on.
bool RegisterPort::shows_each_access() const {
  return board_.log().is_on() || board_.caller().reporter().settings().gdb;
}

bool RegisterPort::allows_posting() const { return !pending() && !shows_each_access(); }

link::Forecast RegisterPort::take_forecast() {
  const std::optional<std::uint32_t> latest = std::exchange(latest_access_, std::nullopt);
  if (!latest || shows_each_access() || board_.injector().late_until_ns()) return {};
  Platform& platform = board_.platform();
  if (platform.is_clocked()) return {};
  const Register* accessed = find_register(board_.params().interface, *latest);
  if (accessed == nullptr) return {};
  link::Forecast forecast;
  const auto add = [&](std::uint32_t offset) {
    const std::optional<std::uint64_t> value = platform.peek(offset);
    // A read would clear an interrupt.
    if (!value || (offset == interrupt_register && *value != 0)) return;
    forecast.registers.at(forecast.register_count++) = {offset, *value};
  };
  if (!platform.busy()) {
    forecast.reads_left = max_posted_reads;
    for (const std::uint32_t offset :
         {interrupt_register, offset_of("SCALE_PARAMETER"), accessed->offset})
      add(offset);
  } else if (has_just_started_ && !platform.ends_any_during_next_access()) {
    forecast.reads_left = 1;  // a second would be a poll, and end the operation
    add(interrupt_register);
  }
  return forecast;
}

void RegisterPort::follow_caller() {
  polls_.enter(board_.caller().request().thread.id, board_.activity());
}

bool RegisterPort::pending() const {
  return board_.platform().busy() || board_.injector().late_until_ns();
}

std::string RegisterPort::describe(std::uint32_t offset, std::uint64_t value,
                                   std::uint32_t bytes) const {
  const std::string text =
      describe_register(board_.params().interface, offset / 8 * 8, value << offset % 8 * 8);
  return bytes == 8
             ? text
             : fmt::format("{} ({} only)", text, bytes_text({offset % 8, offset % 8 + bytes}));
}

Finding RegisterPort::hang(std::uint32_t offset, std::uint64_t value, std::uint32_t bytes) const {
  Finding finding{
      .kind = Kind::hang,
      .message = fmt::format("this poll waits for a change in {}, but no engine is running",
                             describe(offset, value, bytes))};
  if (offset >= interrupt_register + 8) {
    finding.fix = "poll the interrupt register (0x000); no other changes by itself";
  } else if (const auto fault = board_.injector().silenced_by()) {
    finding.fix =
        fmt::format("give the poll a time-out: an injected {} took its interrupt", name_of(*fault));
  } else if (last_interrupt_ != 0 && last_interrupt_activity_ == board_.activity()) {
    finding.others.push_back(last_interrupt_origin_.labelled(
        fmt::format("the interrupt {:#x} was read, and so cleared", last_interrupt_)));
    finding.fix =
        "wait for 0x2 after a bypass, 0x4 after a convolution and 0x8 after the others, and keep "
        "the bits that you read";
  } else {
    finding.fix = "write the engine's command register before waiting for it";
  }
  finding.fix += " (to reach a time-out of your own, pass --hang-after 0)";
  for (std::size_t i = 0; i < engines.size(); ++i) {
    const std::string_view engine = engines[i].label;
    const std::shared_ptr<Job>& job = board_.jobs()[i];
    if (!job && !engines[i].has_rtl) continue;  // most programs have no use for them
    if (!job) {
      finding.others.push_back({fmt::format("the {} engine has never been started", engine)});
      continue;
    }
    finding.others.push_back(job->started.labelled(
        fmt::format("the {} engine last finished {}, which raises {:#x}; it was started", engine,
                    name_of(job->operation), job->operation.interrupt_bit)));
  }
  return finding;
}

std::uint64_t RegisterPort::read(std::uint32_t offset, std::uint32_t bytes) {
  Caller& caller = board_.caller();
  follow_caller();
  // On the model, reading again would only see the same, so time skips to the next event.
  const bool repeat = polls_.repeats(caller.request().pc, offset);
  if (repeat && !board_.is_next_to_end_clocked()) board_.platform().finish_next();
  const std::uint64_t value = board_.read(offset, bytes);
  follow_caller();
  polls_.on_read(
      {caller.request().pc, offset, value, offset < interrupt_register + register_bytes});
  if (offset == interrupt_register && value != 0) {
    last_interrupt_ = value;
    last_interrupt_activity_ = board_.activity();
    last_interrupt_origin_ = caller.origin();
  }
  if (const std::uint64_t unchanged = polls_.unchanged_reads(); unchanged < 4) {
    board_.log().call([&] {
      return fmt::format("read  {}{}", describe(offset, value, bytes),
                         unchanged == 3 ? ", and so on until it changes" : "");
    });
  }
  if (polls_.unchanged_reads() == 0 || pending()) return value;

  if (!timeout_ && board_.injector().silenced_by() &&
      polls_.unchanged_reads() < reads_after_fault) {
    return value;
  }
  const PollWatch::Verdict verdict = polls_.judge(timeout_.value_or(usual_timeout));
  if (verdict == PollWatch::Verdict::hung) caller.end_run(hang(offset, value, bytes));
  if (verdict == PollWatch::Verdict::doubtful &&
      (offset == interrupt_register || caller.request().single_threaded)) {
    Finding finding = hang(offset, value, bytes);
    finding.severity = Severity::warning;
    finding.rule = "doubtful";
    finding.message += ". The program may have another way out, so it goes on";
    caller.report(std::move(finding));
  }
  return value;
}

void RegisterPort::check_alignment(std::uint32_t offset, std::size_t bytes) {
  if (offset % 8 == 0 || offset % 8 + bytes <= 8 || board_.checks() == nullptr) return;
  board_.caller().report(
      {.kind = Kind::bad_register,
       .rule = "unaligned",
       .message =
           fmt::format("an access of {} bytes at {:#05x} straddles two registers", bytes, offset),
       .fix = "access registers as aligned 64-bit words"});
}

void RegisterPort::load(std::uint64_t offset, std::span<std::byte> bytes) {
  check_alignment(offset, bytes.size());
  latest_access_ = offset;
  has_just_started_ = false;
  while (!bytes.empty()) {
    const std::uint32_t count = first_part(offset, bytes.size());
    const std::uint64_t value = read(offset, count);
    std::memcpy(bytes.data(), &value, count);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void RegisterPort::store(std::uint64_t offset, std::span<const std::byte> bytes) {
  check_alignment(offset, bytes.size());
  latest_access_ = offset;
  const std::uint64_t earlier_activity = board_.activity();
  while (!bytes.empty()) {
    const std::uint32_t count = first_part(offset, bytes.size());
    std::uint64_t value = 0;
    std::memcpy(&value, bytes.data(), count);
    board_.log().call([&] {
      return fmt::format("write {}{}", describe(offset, value, count),
                         board_.log().buffers_in(value));
    });
    if (races_) races_->on_write(offset, value, board_.caller().origin());
    if (activation_) activation_->on_write(offset, value, board_.caller().origin());
    board_.write(offset, value, count);
    offset += count;
    bytes = bytes.subspan(count);
  }
  has_just_started_ = board_.activity() != earlier_activity;
  follow_caller();
  polls_.on_write();
}

bool RegisterPort::sleep(std::uint64_t ns) {
  follow_caller();
  const PollWatch::Before before = polls_.on_sleep();
  // With nothing pending, only another thread or process can end the poll, and it needs real time
  // for that.
  const bool in_poll = pending()
                           ? before != PollWatch::Before::other
                           : before == PollWatch::Before::wait_for_interrupt &&
                                 board_.caller().request().single_threaded && polls_.is_alone();
  if (polls_.unchanged_reads() < 3) {
    board_.log().call([&] { return fmt::format("sleep {} ns", ns); });
  }
  board_.pass(ns);
  return in_poll;
}

}  // namespace presil::fpga
