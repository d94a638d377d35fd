// What the parts that every board shares need from the board: the trapped accesses, and mmap.
#pragma once

#include "sim/board/device/traffic_log.h"

namespace presil::fpga {

class System {
 public:
  virtual Caller& caller() = 0;
  virtual BufferTable& buffers() = 0;
  virtual TrafficLog& log() = 0;

  [[nodiscard]] virtual bool has_checks() const = 0;
  // Each is told of the CPU's access to those offsets before it takes effect. The first returns
  // whether that was a finding.
  virtual bool check_cpu_read(const Buffer& buffer, Range range, link::BytesUsed used) = 0;
  virtual void check_cpu_write(const Buffer& buffer, Range range) = 0;
  // An access to a coherent buffer has trapped, because the board has guarded its pages.
  virtual void on_coherent_access(Buffer& /*buffer*/, Range /*range*/, bool /*writes*/) {}

  [[nodiscard]] virtual std::uint64_t now_ns() const = 0;
  virtual void pass_system_call() = 0;  // its simulated time
  // Lets running operations end, where the board knows of any.
  virtual void finish_all() {}
  // Called once, when all of the run's processes have ended.
  virtual void on_end_of_run() {}

  // Does mmap allocate a buffer, which is freed with its last mapping? Only then do these follow.
  [[nodiscard]] virtual bool allocates_on_mmap() const { return false; }
  virtual void free(Buffer& /*buffer*/) {}
  virtual void free_after_process(Buffer& /*buffer*/) {}

 protected:
  ~System() = default;
};

}  // namespace presil::fpga
