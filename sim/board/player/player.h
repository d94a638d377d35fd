// A board with no program and no scheduler: its caller writes the registers, and says when each
// operation starts and finishes.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "models/fpga/clocked_core.h"
#include "models/fpga/register_file.h"
#include "sim/board/trace/operation_counts.h"
#include "sim/board/trace/recorder.h"
#include "sim/rtl/adapter/rtl_core.h"
#include "traces/recording/memory_image.h"

namespace presil::fpga {

class Player final : private MemoryPort {
 public:
  // The addresses that have memory during one operation.
  struct Window {
    std::uint64_t address, bytes;
  };

  // While it is `skipping`, the engine sees nothing. Each method throws Error.
  Player(const Params& params, Reporter& reporter, bool skipping);

  // The engine catches up with the registers.
  void stop_skipping();
  [[nodiscard]] bool skipping() const { return core_ == nullptr; }

  // Who makes the accesses from now on. If it is not `chosen`, its writes still set the registers,
  // but the engine never sees its commands or its reads.
  void caller_is(const event::Process& process, bool chosen);

  // Of the operation that starts next, as event::OwnScale has it.
  void own_scale_is(std::optional<std::uint64_t> scale);

  void write(const RegisterWrite& access);
  void write_ignored(const RegisterWrite& access);
  std::uint64_t read(std::uint32_t offset, std::uint32_t bytes);

  // The operation of the oldest command that has not had its turn.
  Operation& next_operation();
  [[nodiscard]] bool next_is_chosen() const { return commanded_.front().chosen; }
  // It is skipped, and gave this. One that is chosen can be skipped only while skipping.
  void skip();
  void skipped(const Result& result);
  // It runs. RTL gets its command only now, since its inputs were not in memory before.
  void start(std::uint32_t latency_cycles, std::vector<Window> windows);
  // The output goes to memory, and then the result to the registers.
  Result finish();
  [[nodiscard]] std::uint64_t cycles() const { return cycles_; }  // of the one that has finished
  void complete(const Result& result) { registers_.complete(result); }

  // Call it while no engine has work, and not while skipping. On the model it is only recorded.
  void check_control(const event::ControlCheck& check);

  void move_clock(std::uint64_t time_ps);
  [[nodiscard]] std::uint64_t now_ps() const { return now_ps_; }
  recording::MemoryImage& memory() { return memory_; }

 private:
  struct PendingWrite {
    RegisterWrite access;
    bool is_command;
    event::Process process;
  };

  struct Commanded {
    Operation operation;
    bool chosen;
  };

  std::span<std::byte> resolve(std::uint64_t address) override;
  std::uint32_t latency_cycles() override { return latency_cycles_; }
  [[nodiscard]] const Register& register_at(std::uint32_t offset) const;
  void send(const PendingWrite& write);
  void fold_writes();
  void clock_core();
  void wait_for_clocked_core();

  const Params& params_;
  Reporter& reporter_;
  RegisterFile registers_;
  std::uint64_t skipped_scale_ = scale_after_restart;
  std::unique_ptr<Core> core_;  // null while skipping
  ClockedCore* clocked_ = nullptr;
  rtl::RtlCore* rtl_ = nullptr;  // null on the model
  // When its own time began. It is not clocked through what was skipped, so after skipping this
  // waits for the next time that is known.
  std::optional<std::uint64_t> clocked_origin_ps_ = 0;
  Recorder* recorder_ = nullptr;
  recording::MemoryImage memory_;
  std::vector<PendingWrite> folded_;  // what skipping has left in the registers
  std::deque<PendingWrite> pending_;  // from the oldest command on that has not had its turn
  std::deque<Commanded> commanded_;
  event::Process process_;
  bool chosen_ = true;
  bool skipped_a_restart_ = false;  // of the scale, since the engine's last operation
  Operation running_;
  std::vector<Window> windows_;
  std::uint32_t latency_cycles_ = 0;
  std::uint64_t cycles_ = 0;
  std::uint64_t now_ps_ = 0;
  OperationCounts counts_{reporter_};
};

// The two things that the player program does. Each prints its summary.
void replay(const std::string& path, const Params& params, Reporter& reporter);
void play_random(const Params& params, Reporter& reporter);

}  // namespace presil::fpga
