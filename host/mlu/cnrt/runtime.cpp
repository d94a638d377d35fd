#include "host/mlu/cnrt/runtime.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <utility>

namespace presil::cnrt {
namespace {

thread_local cnrtRet_t last_error = cnrtSuccess;
thread_local cnrtQueue_t own_queue = nullptr;
[[gnu::tls_model("initial-exec")]] thread_local bool is_in_call = false;
[[gnu::tls_model("initial-exec")]] thread_local bool is_exiting_thread = false;
std::atomic<bool> was_called = false;
bool is_closed = false;

// The libraries that cnrt needs are taken down next.
[[gnu::destructor]] void close_to_other_threads() {
  if (!was_called) return;
  const Call call;
  is_exiting_thread = true;
  is_closed = true;
  Runtime::instance().driver.process_ends();
}

[[noreturn]] void trap() {
  throw Failure{cnrtErrorKernelTrap,
                "an earlier kernel was stopped, so its results are incomplete"};
}

}  // namespace

Runtime& Runtime::instance() {
  static Runtime& runtime = *new Runtime;  // outlives the program's static destructors
  return runtime;
}

std::mutex& Runtime::lock() {
  static std::mutex mutex;
  [[maybe_unused]] static const int survives_fork =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

Call::Call() : is_outermost_(!std::exchange(is_in_call, true)) {
  if (!is_outermost_) return;
  was_called = true;
  Runtime::lock().lock();
  if (is_closed && !is_exiting_thread) {
    Runtime::lock().unlock();
    for (;;) pause();
  }
  Runtime::instance().driver.call_begins();
}

bool Call::is_under_way() { return is_in_call; }

Call::~Call() {
  if (!is_outermost_) return;
  Runtime::instance().driver.call_ends();
  Runtime::lock().unlock();
  is_in_call = false;
}

cnrtQueue_t Runtime::create_queue() {
  auto* const handle = reinterpret_cast<cnrtQueue_t>(++handles);
  queues[handle].id = ++last_queue_id_;
  return handle;
}

void Runtime::destroy_queue(cnrtQueue_t handle) {
  require(handle != nullptr && handle != cnrtQueueLegacy && handle != cnrtQueuePerThread,
          "a default queue cannot be destroyed");
  const cnrtQueue last = queue(handle);
  driver.destroying(last.id);
  now = earliest(last);
  VectorClock own;
  own.add({last.id, last.work.number_of(last.id)});
  finish(own);

  queues.erase(handle);
  finished.forget(last.id);
  default_queue.work.forget(last.id);
  for (auto& [key, other] : queues) other.work.forget(last.id);
  for (auto& [key, notifier] : notifiers) notifier.work.forget(last.id);
  if (last.trapped) trap();
}

cnrtQueue& Runtime::queue(cnrtQueue_t handle) {
  if (handle == nullptr || handle == cnrtQueueLegacy) return default_queue;
  if (handle == cnrtQueuePerThread) {
    if (own_queue == nullptr) own_queue = create_queue();
    handle = own_queue;
  }
  const auto found = queues.find(handle);
  if (found != queues.end()) return found->second;
  throw Failure{cnrtErrorInvalidResourceHandle, "the queue was never created, or is destroyed"};
}

cnrtNotifier& Runtime::notifier(cnrtNotifier_t handle) {
  const auto found = notifiers.find(handle);
  if (found != notifiers.end()) return found->second;
  throw Failure{cnrtErrorInvalidResourceHandle, "the notifier was never created, or is destroyed"};
}

Submission Runtime::submit(cnrtQueue& queue, const char* function, bool host_waits) {
  const WorkId id{queue.id, queue.work.number_of(queue.id) + 1};
  queue.work.add(id);
  return {earliest(queue), id, queue.work, function, host_waits};
}

void Runtime::finish(const VectorClock& work) {
  for (const auto& [queue, number] : work.numbers()) {
    if (finished.includes({queue, number})) continue;
    finished.add({queue, number});
    driver.finished({queue, number});
  }
}

void Runtime::wait_for(cnrtQueue& queue) {
  now = earliest(queue);
  finish(queue.work);
  if (std::exchange(queue.trapped, false)) trap();
}

void Runtime::wait_for(const cnrtNotifier& notifier) {
  now = std::max(now, notifier.at.value_or(0));
  finish(notifier.work);
}

void Runtime::wait_for_all() {
  for (auto& [handle, queue] : queues) finish(queue.work);
  wait_before_blocking_work();
}

void Runtime::wait_before_blocking_work() {
  for (auto& [handle, queue] : queues) {
    now = earliest(queue);
    default_queue.trapped |= std::exchange(queue.trapped, false);
  }
  wait_for(default_queue);
}

cnrtRet_t fail(const char* function, const Failure& failure) {
  std::fprintf(stderr, "cnrt: %s: %s (%s)\n", function, failure.reason.c_str(),
               cnrtGetErrorName(failure.result));
  return last_error = failure.result;
}

}  // namespace presil::cnrt

cnrtRet_t cnrtGetLastError() { return std::exchange(presil::cnrt::last_error, cnrtSuccess); }
cnrtRet_t cnrtPeekAtLastError() { return presil::cnrt::last_error; }

const char* cnrtGetErrorName(cnrtRet_t result) {
#define NAME(name, value, meaning) \
  if (result == (name)) return #name;
  PRESIL_CNRT_RESULTS(NAME)
#undef NAME
  return "cnrtErrorUnknown";
}

const char* cnrtGetErrorStr(cnrtRet_t result) {
#define MEANING(name, value, meaning) \
  if (result == (name)) return meaning;
  PRESIL_CNRT_RESULTS(MEANING)
#undef MEANING
  return "unknown error";
}
