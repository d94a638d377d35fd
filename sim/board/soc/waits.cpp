#include "sim/board/soc/waits.h"

#include <unistd.h>

#include "util/os/files.h"

namespace presil::soc_board {
namespace {
using namespace std::chrono_literals;

constexpr fpga::PollWatch::Seconds usual_timeout = 600ms;
// In real time. Then the answer goes out, so that signals arrive and other threads get a turn.
constexpr auto usual_run = 2ms;
// For a caller that is alone. It sleeps through most of this, and so leaves its processor free.
constexpr auto long_run = 40ms;
constexpr std::uint64_t cycles_between_looks_at_the_clock = 256;
constexpr std::uint64_t long_sleep_ns = 50'000'000;
constexpr auto progress_interval = 2s;
// A multiple of the number of reads in most loops.
constexpr std::uint64_t polls_between_looks_at_the_state = 240;

}  // namespace

Waits::Waits(Soc& soc)
    : soc_(soc),
      platform_(soc.platform()),
      caller_(soc.caller()),
      polls_(caller_.link().run_pid),
      timeout_(caller_.reporter().settings().hang_after_seconds.value_or(usual_timeout.count())) {}

void Waits::follow_caller() { polls_.enter(caller_.request().thread.id, soc_.activity()); }

// While waits follow each other with no pause.
void Waits::show_progress() {
  const Clock::time_point now = Clock::now();
  if (now - std::exchange(last_ran_, now) > 100ms) next_progress_ = now + progress_interval;
  if (now < next_progress_) return;
  next_progress_ = now + progress_interval;
  if (isatty(STDERR_FILENO) == 0) return;
  constexpr double ns_per_ms = 1e6;
  write_all(STDERR_FILENO,
            fmt::format("presil: the design is still running, at cycle {} ({:.1f} ms)\n",
                        platform_.cycle(), static_cast<double>(soc_.now_ns()) / ns_per_ms));
}

// Returns the nanoseconds that are left.
template <typename Done>
std::uint64_t Waits::run_for_a_while(std::uint64_t ns, Done done) {
  soc_.on_wait();
  const std::uint64_t first_cycle = platform_.cycle();
  const std::uint64_t cycles = ns == link::forever ? link::forever / 2 : platform_.cycles_in(ns);
  follow_caller();
  const bool is_long = std::exchange(was_cut_short_, false) && polls_.is_alone();
  const Clock::time_point end = Clock::now() + (is_long ? long_run : usual_run);
  std::uint64_t next_look = first_cycle + cycles_between_looks_at_the_clock;
  soc_.run(cycles, [&] {
    if (done()) return true;
    if (platform_.cycle() < next_look) return false;
    next_look = platform_.cycle() + cycles_between_looks_at_the_clock;
    was_cut_short_ = Clock::now() > end;
    return was_cut_short_;
  });
  show_progress();
  if (ns == link::forever) return ns;
  // Rounded down, it gives the same count of cycles again.
  return platform_.ns_of(cycles - (platform_.cycle() - first_cycle));
}

// Another thread or process may need it.
bool Waits::may_skip_real_time(std::uint64_t ns) {
  return ns < long_sleep_ns ? polls_.is_alone() : polls_.is_soon_alone();
}

bool Waits::sleep(std::uint64_t ns) {
  follow_caller();
  if (!caller_.request().is_continued) whole_ns_ = ns;
  if (!caller_.request().is_continued && polls_.unchanged_reads() < 3)
    soc_.log().call([&] { return fmt::format("sleep {} ns", ns); });
  std::uint64_t left = run_for_a_while(ns, [] { return false; });
  if (soc_.is_settled()) soc_.pass_cycles(platform_.cycles_in(std::exchange(left, 0)));
  caller_.link().reply.value = left;
  return left != 0 || may_skip_real_time(whole_ns_);
}

void Waits::note_awaited(std::size_t device) { awaited_device_ = device; }

bool Waits::wait(std::uint64_t ns, bool has_only_nodes) {
  std::uint64_t& left = caller_.link().reply.value;
  if (!soc_.is_settled()) {
    const auto interrupts = [&] {
      std::uint64_t sum = 0;
      for (const Interrupt& interrupt : soc_.interrupts()) sum += interrupt.count;
      return sum;
    };
    const std::uint64_t earlier = interrupts();
    left = run_for_a_while(ns, [&] { return interrupts() != earlier; });
    return false;
  }
  soc_.on_wait();
  follow_caller();
  left = ns;
  if (ns != link::forever) {
    if (!has_only_nodes || !polls_.is_alone()) return true;
    soc_.pass_cycles(platform_.cycles_in(std::exchange(left, 0)));
    return false;
  }
  polls_.on_read({.is_of_interrupts = true});
  if (has_only_nodes) judge([&] { return endless_wait(); });
  return true;
}

Finding Waits::endless_wait() const {
  const std::string& name = soc_.name_of(awaited_device_);
  const Interrupt& interrupt = soc_.interrupts()[awaited_device_];
  Finding finding{
      .kind = Kind::hang,
      .message = fmt::format(
          "this waits for an interrupt of {}, but the design has stopped changing", name)};
  if (interrupt.is_masked) {
    finding.message = fmt::format("this waits for an interrupt of {}, whose line is masked{}", name,
                                  interrupt.is_high ? ", though it is high" : "");
    finding.fix = fmt::format(
        "each interrupt masks the line; write a 32-bit 1 to /dev/uio{} before the next wait",
        awaited_device_);
  } else if (soc_.injector().has_lost_interrupt()) {
    finding.fix = "give the wait a time-out: an injected lost-interrupt took its interrupt";
  } else {
    finding.fix =
        "start the device and enable its interrupt in its registers; and open the node before "
        "the interrupt comes, since an earlier one is not reported" +
        soc_.layout().devices[awaited_device_].advice_on_addresses();
  }
  for (const std::string& sentence : platform_.device(awaited_device_).unfinished())
    finding.others.push_back({sentence});
  const Operation& operation = soc_.operation_of(awaited_device_);
  finding.others.push_back(operation.number == 0
                               ? RelatedLocation{"no register of " + name + " has been written"}
                               : operation.latest_write.labelled("its latest register write was"));
  return finding;
}

void Waits::judge(const std::function<Finding()>& hang) {
  if (polls_.judge(timeout_) != fpga::PollWatch::Verdict::hung) return;
  Finding finding = hang();
  finding.fix += " (to wait on, pass --hang-after 0)";
  caller_.end_run(std::move(finding));
}

bool Waits::has_state_changed(std::size_t device) {
  const std::string* state = platform_.device(device).state();
  if (state != nullptr && *state == state_at_poll_) return false;
  if (state != nullptr) state_at_poll_ = *state;
  return true;
}

bool Waits::is_other_awake(std::size_t device) const {
  for (std::size_t i = 0; i < platform_.device_count(); ++i) {
    if (i != device && !platform_.device(i).is_settled()) return true;
  }
  return false;
}

void Waits::on_register_write() {
  follow_caller();
  polls_.on_write();
}

// A loop that reads one value again and again may be draining a FIFO, or waiting for a design that
// computes. It is in vain only if the design's whole state repeats.
void Waits::on_register_read(std::size_t device, std::uint64_t address, std::uint64_t value) {
  follow_caller();
  polls_.on_read({caller_.request().pc, address, value});
  const std::uint64_t unchanged = polls_.unchanged_reads();
  if (unchanged == 0) return;
  soc_.on_wait();
  if (unchanged % polls_between_looks_at_the_state == 0) {
    show_progress();
    is_state_steady_ = !has_state_changed(device);
    platform_.device(device).repeat_accesses();
  }
  if (!is_state_steady_ || unchanged < polls_between_looks_at_the_state || is_other_awake(device)) {
    return polls_.restart_judging();
  }
  judge([&] {
    Finding finding{
        .kind = Kind::hang,
        .message =
            fmt::format("this poll reads {:#x} at {:#x} of {}, but the design has stopped changing",
                        value, address, soc_.name_of(device)),
        .fix = "start the device before waiting for it, and check the bits that the loop tests" +
               soc_.layout().devices[device].advice_on_addresses()};
    for (const std::string& sentence : platform_.device(device).unfinished())
      finding.others.push_back({sentence});
    return finding;
  });
}

}  // namespace presil::soc_board
