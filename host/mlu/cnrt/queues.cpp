// cnrt's queues, notifiers and kernel launches.
#include <bit>
#include <utility>
#include <vector>

#include "host/mlu/cnrt/runtime.h"

using namespace presil::cnrt;

namespace {

// What the host side of a kernel left for the launch that follows it.
struct Staged {
  const char* kernel;
  std::vector<std::byte> arguments;
};

// A plain pointer, since a static destructor may launch after the thread's own have run.
thread_local Staged* staged = nullptr;

std::unique_ptr<Staged> take_staged() {
  return std::unique_ptr<Staged>(std::exchange(staged, nullptr));
}

// The next call of a kernel reports such a call, and the program's end reports the last.
[[gnu::destructor]] void report_unlaunched() {
  const std::unique_ptr<Staged> call = take_staged();
  if (call == nullptr) return;
  enter_launch("launch", [&](Runtime&, const char*& kernel) {
    kernel = call->kernel;
    throw Failure{cnrtErrorArgsInvalid, "it was called without <<<...>>>"};
  });
}

// The clusters of a job: 0 for Block.
int validate(const cnrtDeviceProp_t& chip, cnrtDim3_t dim, int type) {
  const auto refuse = [&](const std::string& problem) {
    throw Failure{cnrtErrorArgsInvalid, "a grid of " + std::to_string(dim.x) + " x " +
                                            std::to_string(dim.y) + " x " + std::to_string(dim.z) +
                                            " tasks " + problem};
  };
  if (dim.x == 0 || dim.y == 0 || dim.z == 0) refuse("has none");
  if (std::cmp_greater(dim.x, chip.maxDim[0]) || std::cmp_greater(dim.y, chip.maxDim[1]) ||
      std::cmp_greater(dim.z, chip.maxDim[2]) || std::uint64_t{dim.x} * dim.y * dim.z > INT32_MAX) {
    refuse("is too large: a dimension can be " + std::to_string(chip.maxDim[0]) +
           ", and taskDim must fit an int");
  }
  if (type == cnrtFuncTypeBlock) return 0;
  if (type < cnrtFuncTypeUnion1 || !std::has_single_bit(static_cast<unsigned>(type))) {
    refuse("has the type " + std::to_string(type) + ", which is neither Block nor a Union");
  }
  const int clusters = type / chip.McorePerCluster;
  const std::string is_union = "is Union" + std::to_string(clusters);
  if (clusters > chip.maxClusterCountPerUnionTask) {
    refuse(is_union + ", and the largest on " + chip.name + " is Union" +
           std::to_string(chip.maxClusterCountPerUnionTask));
  }
  if (dim.x % type != 0) refuse(is_union + ", so x must be a multiple of " + std::to_string(type));
  return clusters;
}

// The host's clock stands still while it polls, so the work ends after this many refusals.
constexpr int max_early_readings = 8;

Time time_of(Runtime& runtime, cnrtNotifier_t handle) {
  cnrtNotifier& notifier = runtime.notifier(handle);
  if (!notifier.at) throw Failure{cnrtErrorCndrvFuncCall, "a notifier was never placed"};
  if (runtime.finished.includes(notifier.work)) return *notifier.at;
  if (++notifier.early_readings <= max_early_readings) {
    throw Failure{cnrtErrorBusy,
                  "the work before a notifier may not have finished; call cnrtWaitNotifier or "
                  "cnrtQueueSync first"};
  }
  runtime.wait_for(notifier);
  return *notifier.at;
}

cnrtRet_t elapsed(const char* function, cnrtNotifier_t start, cnrtNotifier_t end, float* result,
                  double unit) {
  return enter(function, [=](Runtime& runtime) {
    require(result != nullptr, "the pointer is null");
    const Time last = time_of(runtime, end);
    const auto span = static_cast<std::int64_t>(last - time_of(runtime, start));
    *result = static_cast<float>(static_cast<double>(span) / unit);
  });
}

}  // namespace

void presil_mlu_stage(const char* kernel, const void* arguments, size_t bytes) {
  // After the device is opened, so that it comes before the device's own last words.
  [[maybe_unused]] static const int at_exit =
      (enter("launch", [](Runtime&) {}), std::atexit(report_unlaunched));
  report_unlaunched();
  const auto* const first = static_cast<const std::byte*>(arguments);
  staged = new Staged{kernel, {first, first + bytes}};
}

void presil_mlu_launch(cnrtDim3_t dim, cnrtFunctionType_t type, cnrtQueue_t handle) {
  const std::unique_ptr<Staged> call = take_staged();
  enter_launch("launch", [&](Runtime& runtime, const char*& kernel) {
    if (call == nullptr) {
      throw Failure{cnrtErrorNoKernel, "the function before <<<...>>> is not __mlu_global__"};
    }
    runtime.launch(kernel = call->kernel, call->arguments, dim, type, handle);
  });
}

void Runtime::launch(const char* kernel, std::span<const std::byte> arguments, cnrtDim3_t dim,
                     cnrtFunctionType_t type, cnrtQueue_t handle) {
  cnrtQueue& chosen = queue(handle);
  const int clusters = validate(driver.properties(), dim, type);
  const Driver::Launched launched =
      driver.launch(kernel, arguments, dim, clusters, submit(chosen, "a launch"));
  chosen.end = launched.end;
  chosen.trapped |= !launched.completed;
}

cnrtRet_t cnrtQueueCreate(cnrtQueue_t* queue) {
  return enter(__func__, [=](Runtime& runtime) {
    require(queue != nullptr, "the pointer is null");
    *queue = runtime.create_queue();
  });
}

cnrtRet_t cnrtQueueDestroy(cnrtQueue_t handle) {
  return enter(__func__, [=](Runtime& runtime) { runtime.destroy_queue(handle); });
}

cnrtRet_t cnrtQueueSync(cnrtQueue_t queue) {
  return enter(__func__, [=](Runtime& runtime) { runtime.wait_for(runtime.queue(queue)); });
}

// A poll would see the same answer until the work ends, so it skips there.
cnrtRet_t cnrtQueueQuery(cnrtQueue_t queue) { return cnrtQueueSync(queue); }
cnrtRet_t cnrtQueryNotifier(cnrtNotifier_t notifier) { return cnrtWaitNotifier(notifier); }

cnrtRet_t cnrtQueueWaitNotifier(cnrtNotifier_t notifier, cnrtQueue_t handle, unsigned int) {
  return enter(__func__, [=](Runtime& runtime) {
    cnrtQueue& queue = runtime.queue(handle);
    const cnrtNotifier& awaited = runtime.notifier(notifier);
    queue.end = std::max(queue.end, awaited.at.value_or(0));
    queue.work.add(awaited.work);
  });
}

cnrtRet_t cnrtNotifierCreate(cnrtNotifier_t* notifier) {
  return enter(__func__, [=](Runtime& runtime) {
    require(notifier != nullptr, "the pointer is null");
    *notifier = reinterpret_cast<cnrtNotifier_t>(++runtime.handles);
    runtime.notifiers[*notifier] = {};
  });
}

cnrtRet_t cnrtNotifierDestroy(cnrtNotifier_t notifier) {
  return enter(__func__, [=](Runtime& runtime) {
    runtime.notifier(notifier);
    runtime.notifiers.erase(notifier);
  });
}

cnrtRet_t cnrtPlaceNotifier(cnrtNotifier_t notifier, cnrtQueue_t handle) {
  return enter(__func__, [=](Runtime& runtime) {
    const cnrtQueue& queue = runtime.queue(handle);
    runtime.notifier(notifier) = {runtime.earliest(queue), queue.work};
  });
}

cnrtRet_t cnrtWaitNotifier(cnrtNotifier_t notifier) {
  return enter(__func__, [=](Runtime& runtime) { runtime.wait_for(runtime.notifier(notifier)); });
}

cnrtRet_t cnrtNotifierDuration(cnrtNotifier_t start, cnrtNotifier_t end, float* microseconds) {
  return elapsed(__func__, start, end, microseconds, 1e6);
}

cnrtRet_t cnrtNotifierElapsedTime(cnrtNotifier_t start, cnrtNotifier_t end, float* milliseconds) {
  return elapsed(__func__, start, end, milliseconds, 1e9);
}

cnrtRet_t cnrtCreateQueue(cnrtQueue_t* queue) { return cnrtQueueCreate(queue); }
cnrtRet_t cnrtDestroyQueue(cnrtQueue_t queue) { return cnrtQueueDestroy(queue); }
cnrtRet_t cnrtSyncQueue(cnrtQueue_t queue) { return cnrtQueueSync(queue); }
cnrtRet_t cnrtCreateNotifier(cnrtNotifier_t* notifier) { return cnrtNotifierCreate(notifier); }
cnrtRet_t cnrtDestroyNotifier(cnrtNotifier_t* notifier) {
  return cnrtNotifierDestroy(notifier != nullptr ? *notifier : nullptr);
}
