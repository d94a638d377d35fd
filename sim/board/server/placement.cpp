#include "sim/board/server/placement.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "sim/board/link/waiting.h"
#include "util/os/number_range.h"

namespace presil::fpga {
namespace {

// A point is what a question saves on another processor.
constexpr int max_score = 64;
constexpr int score_to_move_apart = 24;
constexpr int cost_of_waking = 9;
constexpr int cost_of_distant_data = 3;
// A question that follows the last this soon has moved little data.
constexpr std::uint64_t quick_question_ns = 15'000;

// Processors with a cache in common pass a line in about 100 ns, and others take over 250.
constexpr std::uint64_t longest_near_delay_ns = 200;
constexpr int delays_per_measurement = 32;
// A virtual machine's processors move.
constexpr std::uint64_t measurement_lasts_ns = 200'000'000;

constexpr std::uint64_t load_reading_lasts_ns = 1'000'000;

}  // namespace

Placement::Placement(const link::Link& link)
    : link_(link),
      load_average_(open("/proc/loadavg", O_RDONLY | O_CLOEXEC)),
      processors_(sysconf(_SC_NPROCESSORS_ONLN)) {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
}

Placement::~Placement() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

void Placement::measure_distance(std::uint64_t now_ns) {
  shortest_delay_ns_ = std::min(shortest_delay_ns_, now_ns - link_.asked_at_ns);
  if (++delays_measured_ < delays_per_measurement) return;
  const bool is_distant = shortest_delay_ns_ > longest_near_delay_ns;
  is_distant_until_ns_ = is_distant ? now_ns + measurement_lasts_ns : 0;
  shortest_delay_ns_ = ~0ULL;
  delays_measured_ = 0;
}

void Placement::keep_score(std::uint64_t now_ns) {
  const std::uint64_t interval_ns = now_ns - last_question_ns_;
  last_question_ns_ = now_ns;
  int points = 1;
  if (interval_ns - link_.work_ns > link::board_spins_ns) {
    points = -cost_of_waking;
  } else if (now_ns < is_distant_until_ns_ && interval_ns > quick_question_ns) {
    points = -cost_of_distant_data;
  }
  score_ = std::clamp(score_ + points, 0, max_score);
  wants_apart_ = score_ >= (wants_apart_ ? 1 : score_to_move_apart);
}

// One busy moment is no reason to move back.
bool Placement::has_spare_processor(std::uint64_t now_ns) {
  if (now_ns - load_read_at_ns_ > load_reading_lasts_ns) {
    load_read_at_ns_ = now_ns;
    std::array<char, 128> text{};
    pread(load_average_.get(), text.data(), text.size() - 1, 0);
    // Three averages, and then "RUNNABLE/ALL" threads.
    const std::string_view averages_and_runnable(text.data(), std::strcspn(text.data(), "/"));
    const std::string_view runnable =
        averages_and_runnable.substr(averages_and_runnable.rfind(' ') + 1);
    const long wanted = static_cast<long>(whole_number(runnable).value_or(0)) + link_.caller_sleeps;
    busy_readings_ = wanted > processors_ ? busy_readings_ + 1 : 0;
  }
  return busy_readings_ < (is_apart_ ? 2 : 1);
}

void Placement::move(int callers_cpu, bool apart) {
  callers_cpu_ = callers_cpu;
  is_apart_ = apart;
  if (callers_cpu < 0 || callers_cpu >= CPU_SETSIZE || CPU_COUNT(&allowed_) < 2) return;
  cpu_set_t chosen = allowed_;
  if (apart) {
    CPU_CLR(callers_cpu, &chosen);
  } else {
    CPU_ZERO(&chosen);
    CPU_SET(callers_cpu, &chosen);
  }
  sched_setaffinity(0, sizeof chosen, &chosen);
}

void Placement::before_question(std::uint64_t now_ns) {
  if (is_apart_) measure_distance(now_ns);
  keep_score(now_ns);
  const int cpu = link_.caller_cpu.load(std::memory_order_relaxed);
  const bool apart =
      wants_apart_ && !link::is_contended(link_, now_ns) && has_spare_processor(now_ns);
  if (cpu != callers_cpu_ || apart != is_apart_) move(cpu, apart);
}

}  // namespace presil::fpga
