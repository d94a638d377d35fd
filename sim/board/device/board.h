// A Paddle-Mobile board: the hardware, its memory, and all that watches them.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "models/fpga/engines.h"
#include "models/fpga/platform.h"
#include "sim/board/checks/checks.h"
#include "sim/board/checks/last_writes.h"
#include "sim/board/device/injector.h"
#include "sim/board/device/system.h"
#include "sim/board/processes/caller.h"
#include "sim/board/trace/operation_counts.h"
#include "sim/board/trace/recorder.h"

namespace presil::fpga {

class Board final : public System, private DeviceMemory, private Observer {
 public:
  explicit Board(Caller& caller);

  [[nodiscard]] const Params& params() const { return params_; }
  Caller& caller() override { return caller_; }
  Platform& platform() { return *platform_; }
  BufferTable& buffers() override { return buffers_; }
  TrafficLog& log() override { return log_; }
  Injector& injector() { return injector_; }
  Checks* checks() { return checks_ ? &*checks_ : nullptr; }  // null with --check off

  // A register access that takes its time, with injected faults applied.
  std::uint64_t read(std::uint32_t offset, std::uint32_t bytes = 8);
  void write(std::uint32_t offset, std::uint64_t value, std::uint32_t bytes = 8);

  // Null when memory is used up.
  Buffer* allocate(std::uint64_t bytes);
  void free(Buffer& buffer) override;
  // For a buffer whose last process has ended. An operation that uses it finishes first.
  void free_after_process(Buffer& buffer) override;
  [[nodiscard]] bool allocates_on_mmap() const override { return true; }

  // The physical addresses, or the caller's.
  [[nodiscard]] const BufferMap& map_of(Space space) const;

  // Each returns 0 or -errno.
  long flush(Space space, std::uint64_t address, std::uint64_t bytes);
  long invalidate(Space space, std::uint64_t address, std::uint64_t bytes);

  [[nodiscard]] bool has_checks() const override { return checks_.has_value(); }
  bool check_cpu_read(const Buffer& buffer, Range range, link::BytesUsed used) override {
    return checks_ && checks_->on_cpu_read(buffer, range, used);
  }
  void check_cpu_write(const Buffer& buffer, Range range) override;

  void pass(std::uint64_t ns);
  void pass_system_call() override { pass(params_.ioctl_ns); }
  // Is it RTL that decides when the next operation ends?
  [[nodiscard]] bool is_next_to_end_clocked() const;
  void finish_all() override;
  [[nodiscard]] std::uint64_t now_ns() const override { return platform_->now_ns() + idle_ns_; }

  // Grows with each operation's start and end, and each request about memory.
  [[nodiscard]] std::uint64_t activity() const { return activity_; }
  // The latest operation of each engine; null before its first.
  using Jobs = std::array<std::shared_ptr<Job>, engines.size()>;
  [[nodiscard]] const Jobs& jobs() const { return jobs_; }

  void on_fork(const Process& child);

 private:
  std::span<std::byte> resolve(std::uint64_t address) override;
  void on_start(const Operation& operation) override;
  void on_finish(const Operation& operation, std::uint64_t cycles, bool bus_error) override;
  void on_finding(Finding finding, std::uint64_t operation) override;

  void name_caller_to_recorder();
  void release(Buffer& buffer, const Origin& origin);
  void check_operand(const Operation& operation, const Operand& operand, const char* verb);
  void evict_parameters(const Operation& operation);
  Buffer* mark_output(const std::shared_ptr<Job>& job);
  void invalidate_range(Buffer& buffer, Range range);
  long maintain_cache(bool flush, Space space, std::uint64_t address, std::uint64_t bytes);

  Caller& caller_;
  Params params_;
  BufferTable buffers_;
  TrafficLog log_;
  Injector injector_;
  std::optional<Checks> checks_;
  LastWrites last_writes_{params_.interface};  // with checks
  std::unique_ptr<Platform> platform_;
  Recorder* recorder_ = nullptr;  // null if the run wants no events
  Jobs jobs_;
  // An operation that ends within the trap or call that started it needs no second look at its
  // inputs.
  std::array<std::uint64_t, engines.size()> recheck_after_{};
  OperationCounts counts_{caller_.reporter()};
  std::uint64_t activity_ = 0;
  std::uint64_t idle_ns_ = 0;  // kept outside SystemC, whose clock ends after 213 days
};

}  // namespace presil::fpga
