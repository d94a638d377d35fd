// Finds work of two queues on the same bytes that nothing orders, and cnrt calls that use memory or
// a queue before its work has finished. Order comes from the waits, and never from simulated time.
//
// After a race the check goes on as if the missing wait were there, so one bug gives one finding.
#pragma once

#include <map>
#include <vector>

#include "sim/mlu/checks/buffer_use.h"
#include "sim/mlu/checks/sites.h"
#include "sim/mlu/runtime/queues/pending_accesses.h"

namespace presil::mlu {

class QueueRaces {
 public:
  explicit QueueRaces(Sink sink) : sink_(std::move(sink)) {}

  // `after` is what its queue has waited for.
  void submit(const WorkPointer& work, const cnrt::VectorClock& after, std::vector<BufferUse> uses);
  // A call that is done when it returns. Returns the work that it should have waited for.
  cnrt::VectorClock call(std::string_view function, const cnrt::VectorClock& after,
                         const std::vector<BufferUse>& uses);
  // The same for a call that frees those bytes.
  cnrt::VectorClock release(std::string_view function, const Object* object, const Region& bytes);
  void destroy(cnrt::QueueId id);

  // The host has waited for it. Returns what it should have waited for in turn.
  cnrt::VectorClock finish(cnrt::WorkId work);
  // What a wait for all work of that queue would wait for.
  [[nodiscard]] cnrt::VectorClock all_before_end(cnrt::QueueId id) const;
  // The object is gone.
  void forget(const Object& object);

 private:
  using Accesses = std::map<Mode, PendingAccesses>;
  // Only one with unfinished work.
  struct Queue {
    WorkPointer latest;
    std::uint64_t finished = 0;
    cnrt::VectorClock assumed;  // what it should have waited for, by earlier findings
    cnrt::VectorClock waited;   // what `latest` has waited for
    std::map<const Object*, Accesses> buffers;
  };
  struct Race {
    const BufferUse& use;
    Mode earlier_mode;
    PendingAccesses::Overlap earlier;
  };

  // At most one with each queue, and none that the wait for another would remove.
  std::vector<Race> find_races(const cnrt::VectorClock& after, const std::vector<BufferUse>& uses);
  cnrt::VectorClock report_for_host(std::string_view function, const char* verb,
                                    const std::vector<Race>& races);
  void report(const std::string& subject, const char* verb, const Race& race, std::string fix);

  Sink sink_;
  std::map<cnrt::QueueId, Queue> queues_;
  std::size_t listed_bytes_ = 0;
};

}  // namespace presil::mlu
