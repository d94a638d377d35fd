// The checks of order between the queues, and between them and the host. docs/queues.md has the
// rules.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "host/mlu/cnrt/driver.h"
#include "sim/mlu/checks/buffer_use.h"
#include "sim/mlu/checks/pinned_memory.h"
#include "sim/session/reporter.h"

namespace presil::mlu {

class HostBuffers;
class QueueRaces;

class QueueChecks {
 public:
  QueueChecks(Reporter& reporter, const Memory& memory, const PinnedMemory& pinned);
  ~QueueChecks();

  void launched(const cnrt::Submission& submission, const char* kernel,
                std::vector<BufferUse> uses);
  // Calls `move`, which moves the bytes. Either side may be host memory, and a fill's source is
  // empty.
  void copy(const cnrt::Submission& submission, const Region& to, const Region& from,
            const std::function<void()>& move);
  // A source on the host is a fill's value, which is read at once.
  void rearrange(const cnrt::Submission& submission, const cnrt::Rearrangement& copy);

  void releasing(const Object& object);
  void releasing(const PinnedMemory::Buffer& buffer);
  void destroying(cnrt::QueueId queue);
  void finish(cnrt::WorkId work);

  void call_begins();
  void call_ends();
  void process_ends();

 private:
  void assume_finished(const cnrt::VectorClock& work);

  const Memory& memory_;
  const PinnedMemory& pinned_;
  std::unique_ptr<QueueRaces> races_;
  std::unique_ptr<HostBuffers> host_buffers_;
};

}  // namespace presil::mlu
