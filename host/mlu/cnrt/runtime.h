// The state behind the cnrt functions, and how each of them enters it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "host/mlu/cnrt/driver.h"

struct cnrtQueue {
  presil::cnrt::QueueId id = presil::cnrt::default_queue_id;
  presil::cnrt::VectorClock work;  // its own, and what it has waited for
  presil::cnrt::Time end = 0;      // of the work in it
  bool trapped = false;            // a kernel of it was stopped, and nobody has been told
};

struct cnrtNotifier {
  std::optional<presil::cnrt::Time> at;
  presil::cnrt::VectorClock work;  // that comes before it
  int early_readings = 0;          // of its time, since it was placed
};

namespace presil::cnrt {

// Thrown to make a cnrt function return an error.
struct Failure {
  cnrtRet_t result;
  std::string reason;
};

inline void require(bool holds, const char* reason) {
  if (!holds) throw Failure{cnrtErrorArgsInvalid, reason};
}

class Runtime {
 public:
  static Runtime& instance();
  static std::mutex& lock();

  cnrtQueue& queue(cnrtQueue_t handle);
  cnrtNotifier& notifier(cnrtNotifier_t handle);

  // When work that is submitted now can start in that queue.
  [[nodiscard]] Time earliest(const cnrtQueue& queue) const { return std::max(now, queue.end); }

  // Gives new work its place in the queue.
  Submission submit(cnrtQueue& queue, const char* function, bool host_waits = false);
  cnrtQueue_t create_queue();
  // Waits for it, as wait_for does.
  void destroy_queue(cnrtQueue_t handle);

  void launch(const char* kernel, std::span<const std::byte> arguments, cnrtDim3_t dim,
              cnrtFunctionType_t type, cnrtQueue_t handle);

  // The host waits for the queue, or for all. Each throws Failure once for a kernel that stopped.
  void wait_for(cnrtQueue& queue);
  void wait_for_all();
  void wait_for(const cnrtNotifier& notifier);
  // A blocking copy or fill takes its time after that of all queues, but a program can rely only on
  // the default queue's work having ended.
  void wait_before_blocking_work();
  // The host knows from now on that the work has ended.
  void finish(const VectorClock& work);

  Driver& driver = Driver::instance();
  Time now = 0;  // the host's clock, which moves only when it waits
  cnrtQueue default_queue;
  // Handles are serial numbers, so that a destroyed one never becomes valid again.
  std::uintptr_t handles = reinterpret_cast<std::uintptr_t>(cnrtQueueLegacy);
  std::map<cnrtQueue_t, cnrtQueue> queues;
  std::map<cnrtNotifier_t, cnrtNotifier> notifiers;
  // What any thread has waited for. presil does not see how threads wait for each other.
  VectorClock finished;

 private:
  QueueId last_queue_id_ = default_queue_id;
};

// Holds cnrt's lock, unless this thread has it already: a signal can come at any time. Once the
// process has unloaded its libraries, any thread but the one that exits waits here for ever.
class Call {
 public:
  Call();
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // On this thread, which then holds the lock.
  static bool is_under_way();

 private:
  bool is_outermost_;
};

// Throws Failure unless the bytes are on that side, and on the device within one allocation.
void require_range(Runtime& runtime, const char* role, const void* address, std::size_t bytes,
                   bool on_device);

// Reports an `unsupported` finding, and throws Failure.
[[noreturn]] inline void refuse_unsupported(Runtime& runtime, const std::string& what,
                                            const std::string& fix) {
  runtime.driver.unsupported(what, fix);
  throw Failure{cnrtErrorNotSupport, what};
}

// Keeps the failure as the thread's last error, and logs it on standard error as cnrt does.
cnrtRet_t fail(const char* function, const Failure& failure);

template <typename Work>
cnrtRet_t enter(const char* function, Work work) {
  const Call call;
  try {
    work(Runtime::instance());
    return cnrtSuccess;
  } catch (const Failure& failure) {
    return fail(function, failure);
  }
}

// The same for a launch, whose refusal the driver hears of. `work` sets the kernel once it knows
// it.
template <typename Work>
cnrtRet_t enter_launch(const char* function, Work work) {
  return enter(function, [&](Runtime& runtime) {
    const char* kernel = nullptr;
    try {
      work(runtime, kernel);
    } catch (const Failure& failure) {
      runtime.driver.not_launched(kernel, failure.reason);
      throw;
    }
  });
}

}  // namespace presil::cnrt
