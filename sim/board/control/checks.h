// The control checks. Each starts from an idle design, and leaves it idle with no interrupt unread.
#pragma once

#include "sim/board/control/bench.h"

namespace presil::fpga::control {

// ---- register_checks.cpp

// Only for a design that has had no access yet. It runs no operation.
void check_power_on(Bench& bench);
void check_read_back(Bench& bench);
void check_strobes(Bench& bench);
void check_other_offsets(Bench& bench);

// Gives random values to the read-write registers of that block.
void scramble_registers(Bench& bench, Block block);

// ---- interrupt_checks.cpp

void check_polls(Bench& bench, Engine engine);
void check_polls_with_bit_unread(Bench& bench, Engine engine);
void check_command_with_bit_unread(Bench& bench, Engine engine);

// A short job that takes the same cycles each time.
class TimedJob {
 public:
  // Programs it, and runs it once to learn how long it takes.
  TimedJob(Bench& bench, Engine engine);

  // Commands it again, and returns the cycle after the one in which irq_o should rise.
  std::uint64_t command();

 private:
  Bench& bench_;
  Job job_;
  std::uint64_t timing_key_;
  std::uint64_t cycles_ = 0;
};

// ---- overlap_checks.cpp. `engine` runs first.

void check_command_during(Bench& bench, Engine engine, Phase phase);
void check_commands_around_end(Bench& bench, Engine engine);
void check_writes_during(Bench& bench, Engine engine);
void check_alternating_commands(Bench& bench);

// Waits for that phase of the oldest operation, and then for a few cycles more while it lasts.
// Returns the phase that has been reached, in the words of a bin.
std::string_view enter_phase(Bench& bench, Phase phase);

// ---- error_checks.cpp

enum class ErrorPlace { source, x, y, output };
enum class ErrorPart { start, middle, end };

void check_errors(Bench& bench, ErrorPlace place, ErrorPart part);
void check_errors_in_overlap(Bench& bench);

// ---- corner_checks.cpp

void check_rare_operations(Bench& bench);

// ---- reset_checks.cpp

// At each stage of each engine's work.
void check_resets(Bench& bench);

}  // namespace presil::fpga::control
