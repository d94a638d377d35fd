// Drives a design through one control check, and holds all that it answers against the register map
// and the model. It makes no access but those that the check asks for.
//
// It expects only what docs/rtl.md demands of any design, and knows nothing of its timing. Each
// method throws FinalFinding at the first fault.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/fpga/model_core.h"
#include "models/fpga/register_file.h"
#include "sim/board/control/check_memory.h"
#include "sim/board/trace/control_coverage.h"

namespace presil::fpga::control {

using Job = stimulus::Job;
using Manner = rtl::FpgaDesign::Manner;

inline constexpr Manner promptly{.is_prompt = true};

// How far an operation has come, as the memory port shows it.
enum class Phase { before_first_read, reading, writing, after_last_response, ended };

class Bench {
 public:
  // `title` opens each finding. The design must be idle, with no interrupt unread.
  Bench(rtl::FpgaDesign& design, const Params& params, stimulus::Random& random,
        ControlCoverage& coverage, std::string title);

  stimulus::Random& random;
  ControlCoverage& coverage;

  [[nodiscard]] Interface interface() const { return params_.interface; }
  [[nodiscard]] std::uint64_t cycle() const { return design_.cycle(); }
  CheckMemory& memory() { return memory_; }
  // Hits the bin of that engine.
  void cover(std::string_view group, Engine engine, std::string_view bin);

  // ---- Time

  void pass(std::uint64_t cycles);
  void pass_until(std::uint64_t cycle);
  // Memory answers after that many cycles, and the stalls start again from the key. So the same
  // steps take the same cycles after each call.
  void restart_timing(std::uint32_t latency_cycles, std::uint64_t key);
  // Resets the design, or takes note that it has just had its first reset.
  void reset();
  void expect_reset_state();

  // ---- Registers

  // Of anything but a command's lowest byte.
  void write(const RegisterWrite& access, const Manner& manner = {});
  [[nodiscard]] std::uint64_t written(std::uint32_t offset) const {
    return design_.written(offset);
  }
  // Reads any offset, and compares the value where that is defined now.
  void check_register(std::uint32_t offset);
  void check_all_registers();

  // ---- Operations

  Engine any_engine() { return random() % 2 == 0 ? Engine::bypass : Engine::ew_add; }
  // An exact job in that engine's region of memory, of about that many elements.
  Job draw_job(Engine engine, std::size_t least, std::size_t most);
  // Makes each write but the command, in any order.
  void program(const Job& job);
  // Gives the job new inputs, and writes its command.
  void command(const Job& job, const Manner& manner = {});
  // Both of those, and then finish().
  void run(const Job& job);
  // Likewise, with the same bits in each element of its fp32 input.
  void run_on(const Job& job, std::uint32_t element);

  // Of the oldest operation whose interrupt has not been read.
  [[nodiscard]] Phase phase() const;
  void wait_for(Phase phase);
  // Until the newest operation has written all its output, and for a while more.
  void wait_for_last_output();
  // Reads INTERRUPT.
  std::uint64_t poll(const Manner& manner = {});
  [[nodiscard]] std::size_t unread_operations() const { return runs_.size(); }
  // Reads each operation's interrupt, after polls or after the line has risen.
  void take_interrupts();
  // That, and then checks the line and the registers that hold results.
  void finish();

 private:
  using Run = rtl::OperationRun;

  const Run& prepare_run(const Job& job);
  Run* oldest_running();
  [[nodiscard]] bool has_written_all(const Run& run) const;
  [[nodiscard]] std::optional<std::uint64_t> expected_value(std::uint32_t offset) const;
  void wait_until(const std::function<bool()>& is_done, std::uint64_t cycles_between_looks);
  void watch_line();
  void watch_for_hang();
  void end(Run& run);
  void check_output(const Run& run, const std::byte* expected);
  [[nodiscard]] std::string moment(std::uint64_t cycle) const;
  [[noreturn]] void fail(Kind kind, std::string rule, std::string message, std::uint64_t cycle);
  [[noreturn]] void fail_read(std::uint32_t offset, std::uint64_t value, std::uint64_t expected);

  rtl::FpgaDesign& design_;
  const Params& params_;
  std::string title_;
  std::uint64_t first_cycle_;
  std::deque<Run> runs_;  // commanded, and with their interrupts unread
  CheckMemory memory_;
  RegisterFile commands_;  // only decodes them
  ModelCore model_;
  // What the results of the operations that have ended should read, if that is known.
  std::optional<std::uint64_t> status_;
  std::optional<std::uint64_t> scale_;
  bool is_maximum_known_ = false;          // that the next operation carries on, unless it restarts
  std::uint64_t line_is_stale_until_ = 0;  // that cycle, since it lags behind a read
  std::optional<std::uint64_t> latest_poll_;  // its cycle, if it came after the newest command
};

Engine engine_of(const Job& job);
Engine other_than(Engine engine);

}  // namespace presil::fpga::control
