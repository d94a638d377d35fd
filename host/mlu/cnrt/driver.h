// What cnrt needs from the device below it. Callers hold cnrt's lock.
//
// Work takes effect when it is submitted. Its time is apart from that: each call says when the work
// may start, and learns when it ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "cnrt.h"
#include "host/mlu/cnrt/order.h"
#include "host/mlu/cnrt/rearrangement.h"

namespace presil::cnrt {

using Time = std::uint64_t;  // picoseconds

// The place of new work among the rest.
struct Submission {
  Time earliest;
  WorkId id;
  const VectorClock& after;  // what its queue has waited for
  const char* function;
  bool host_waits;  // the function returns only when the work has ended
};

class Driver {
 public:
  // Opens the device at the first call.
  static Driver& instance();

  [[nodiscard]] virtual const cnrtDeviceProp_t& properties() const = 0;
  [[nodiscard]] virtual double dram_gb_per_s() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;

  // Null if there is no room.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* allocation) = 0;
  // The same for pinned memory on the host.
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  virtual void release_pinned(void* allocation) = 0;

  enum class Side : std::uint8_t { pageable, pinned, device };
  struct Place {
    Side side = Side::pageable;
    std::span<std::byte> allocation;  // the live one that has the address, if any
  };
  virtual Place locate(const void* address) = 0;

  // A call is refused, since the program has misused a pointer. That may be a finding too.
  enum class Misuse : std::uint8_t { outside, not_allocated, wrong_side };
  virtual void misused(Misuse how, const std::string& what, const void* pointer) = 0;

  enum class Path : std::uint8_t { to_device, to_host, within_device, fill };
  // Moves the bytes. A fill repeats the byte at `from`.
  virtual Time transfer(Path path, void* to, const void* from, std::size_t bytes,
                        const Submission& submission) = 0;
  // The same with strides. The path is within_device, or fill for a source on the host.
  virtual Time rearrange(Path path, const Rearrangement& copy, const Submission& submission) = 0;

  struct Launched {
    Time end;
    bool completed;
  };
  // `clusters` is 0 for Block tasks.
  virtual Launched launch(const char* kernel, std::span<const std::byte> arguments, cnrtDim3_t dim,
                          int clusters, const Submission& submission) = 0;
  // A launch is refused. That may be a finding too. `kernel` is null if none is known.
  virtual void not_launched(const char* kernel, const std::string& reason) = 0;

  // The program asks for something that presil does not model. That is always a finding.
  virtual void unsupported(const std::string& what, const std::string& fix) = 0;

  // The host has waited for that work, and for all before it in its queue.
  virtual void finished(WorkId work) = 0;
  virtual void destroying(QueueId queue) = 0;

  // Around each call of cnrt. Between two calls the program's own code runs.
  virtual void call_begins() = 0;
  virtual void call_ends() = 0;
  virtual void process_ends() = 0;

 protected:
  ~Driver() = default;
};

}  // namespace presil::cnrt
