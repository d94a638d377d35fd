// cnrt's allocations, copies and fills.
#include <cstring>

#include "host/mlu/cnrt/runtime.h"

using namespace presil::cnrt;
using Side = Driver::Side;

void presil::cnrt::require_range(Runtime& runtime, const char* role, const void* address,
                                 std::size_t bytes, bool on_device) {
  const auto refuse = [&](const std::string& problem, Driver::Misuse how) {
    runtime.driver.misused(how, std::string("the ") + role + " of a copy or fill " + problem,
                           address);
    throw Failure{cnrtErrorArgsInvalid, std::string("the ") + role + " " + problem};
  };
  if (address == nullptr) refuse("is null", Driver::Misuse::wrong_side);
  const Driver::Place place = runtime.driver.locate(address);
  if ((place.side == Side::device) != on_device) {
    refuse(on_device ? "is not device memory" : "is device memory, against the direction",
           Driver::Misuse::wrong_side);
  }
  if (place.side == Side::pageable) return;
  if (place.allocation.empty())
    refuse("is freed, or outside its allocation", Driver::Misuse::outside);
  const std::size_t offset = static_cast<const std::byte*>(address) - place.allocation.data();
  if (bytes > place.allocation.size() - offset) {
    refuse("has " + std::to_string(place.allocation.size() - offset) +
               " bytes left in its allocation, and " + std::to_string(bytes) + " are asked for",
           Driver::Misuse::outside);
  }
}

namespace {

void copy(Runtime& runtime, const char* function, bool host_waits, cnrtQueue& queue, void* dst,
          const void* src, std::size_t bytes, cnrtMemTransDir_t direction) {
  if (static_cast<unsigned>(direction) > cnrtMemcpyNoDirection) {
    throw Failure{cnrtErrorMemcpyDirectionInvalid, "the direction is not a cnrtMemTransDir_t"};
  }
  if (bytes == 0) return;
  bool from_device = direction != cnrtMemcpyHostToDev && direction != cnrtMemcpyHostToHost;
  bool to_device = direction != cnrtMemcpyDevToHost && direction != cnrtMemcpyHostToHost;
  if (direction == cnrtMemcpyNoDirection) {
    from_device = runtime.driver.locate(src).side == Side::device;
    to_device = runtime.driver.locate(dst).side == Side::device;
  }
  require_range(runtime, "destination", dst, bytes, to_device);
  require_range(runtime, "source", src, bytes, from_device);
  if (!from_device && !to_device) {
    std::memmove(dst, src, bytes);
    return;
  }
  using Path = Driver::Path;
  const Path path =
      from_device ? (to_device ? Path::within_device : Path::to_host) : Path::to_device;
  queue.end =
      runtime.driver.transfer(path, dst, src, bytes, runtime.submit(queue, function, host_waits));
}

cnrtRet_t copy_async(const char* function, void* dst, const void* src, std::size_t bytes,
                     cnrtQueue_t queue, cnrtMemTransDir_t direction) {
  return enter(function, [=](Runtime& runtime) {
    copy(runtime, function, false, runtime.queue(queue), dst, src, bytes, direction);
  });
}

void set(Runtime& runtime, const char* function, bool host_waits, cnrtQueue& queue, void* pointer,
         int value, std::size_t bytes) {
  if (bytes == 0) return;
  require_range(runtime, "destination", pointer, bytes, true);
  const auto byte = static_cast<unsigned char>(value);
  queue.end = runtime.driver.transfer(Driver::Path::fill, pointer, &byte, bytes,
                                      runtime.submit(queue, function, host_waits));
}

void require_allocation(Runtime& runtime, const void* pointer, Side side, const char* allocator,
                        const char* function) {
  const Driver::Place place = runtime.driver.locate(pointer);
  if (place.side == side && place.allocation.data() == pointer) return;
  const std::string reason = std::string("is not from ") + allocator + ", or is already freed";
  runtime.driver.misused(Driver::Misuse::not_allocated,
                         std::string("the pointer given to ") + function + " " + reason, pointer);
  throw Failure{cnrtErrorArgsInvalid, "the pointer " + reason};
}

}  // namespace

cnrtRet_t cnrtMalloc(void** pointer, size_t bytes) {
  return enter(__func__, [=](Runtime& runtime) {
    require(pointer != nullptr, "the pointer is null");
    *pointer = nullptr;
    require(bytes != 0, "the size is 0");
    *pointer = runtime.driver.allocate(bytes);
    if (*pointer != nullptr) return;
    const std::size_t left = runtime.driver.free_bytes();
    throw Failure{cnrtErrorNoMem, bytes <= left
                                      ? "there are too many allocations"
                                      : std::to_string(bytes) + " bytes are asked for, and " +
                                            std::to_string(left) + " are free"};
  });
}

cnrtRet_t cnrtMallocConstant(void** pointer, size_t bytes) { return cnrtMalloc(pointer, bytes); }

cnrtRet_t cnrtFree(void* pointer) {
  return enter(__func__, [=](Runtime& runtime) {
    if (pointer == nullptr) return;
    require_allocation(runtime, pointer, Side::device, "cnrtMalloc", "cnrtFree");
    runtime.driver.release(pointer);
  });
}

cnrtRet_t cnrtHostMalloc(void** pointer, size_t bytes) {
  return enter(__func__, [=](Runtime& runtime) {
    require(pointer != nullptr, "the pointer is null");
    *pointer = nullptr;
    require(bytes != 0, "the size is 0");
    *pointer = runtime.driver.allocate_pinned(bytes);
    if (*pointer != nullptr) return;
    throw Failure{cnrtErrorSysNoMem, std::to_string(bytes) + " bytes are asked for"};
  });
}

cnrtRet_t cnrtFreeHost(void* pointer) {
  return enter(__func__, [=](Runtime& runtime) {
    if (pointer == nullptr) return;
    require_allocation(runtime, pointer, Side::pinned, "cnrtHostMalloc", "cnrtFreeHost");
    runtime.driver.release_pinned(pointer);
  });
}

cnrtRet_t cnrtMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return enter(__func__, [=](Runtime& runtime) {
    if (free_bytes != nullptr) *free_bytes = runtime.driver.free_bytes();
    if (total_bytes == nullptr) return;
    *total_bytes = static_cast<std::size_t>(runtime.driver.properties().totalMem) << 20;
  });
}

cnrtRet_t cnrtPointerGetAttributes(cnrtPointerAttributes_t* attributes, const void* pointer) {
  return enter(__func__, [=](Runtime& runtime) {
    require(attributes != nullptr && pointer != nullptr, "a pointer is null");
    void* const address = const_cast<void*>(pointer);
    const auto [side, allocation] = runtime.driver.locate(pointer);
    if (allocation.empty()) {
      *attributes = {.type = cnrtMemTypeUnregistered, .device = -1};
    } else if (side == Side::device) {
      *attributes = {.type = cnrtMemTypeDevice,
                     .size = allocation.size(),
                     .devicePointer = address,
                     .deviceBasePointer = allocation.data()};
    } else {
      *attributes = {.type = cnrtMemTypeHost, .size = allocation.size(), .hostPointer = address};
    }
  });
}

cnrtRet_t cnrtMemcpy(void* dst, const void* src, size_t bytes, cnrtMemTransDir_t direction) {
  return enter(__func__, [=](Runtime& runtime) {
    runtime.wait_before_blocking_work();
    copy(runtime, "cnrtMemcpy", true, runtime.default_queue, dst, src, bytes, direction);
    runtime.wait_for(runtime.default_queue);
  });
}

cnrtRet_t cnrtMemcpyAsync(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                          cnrtMemTransDir_t direction) {
  return copy_async(__func__, dst, src, bytes, queue, direction);
}

cnrtRet_t cnrtMemcpyAsync_V2(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction) {
  return copy_async(__func__, dst, src, bytes, queue, direction);
}

cnrtRet_t cnrtMemcpyAsync_V3(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction) {
  return copy_async(__func__, dst, src, bytes, queue, direction);
}

cnrtRet_t cnrtMemset(void* pointer, int value, size_t bytes) {
  return enter(__func__, [=](Runtime& runtime) {
    runtime.wait_before_blocking_work();
    set(runtime, "cnrtMemset", true, runtime.default_queue, pointer, value, bytes);
    runtime.wait_for(runtime.default_queue);
  });
}

cnrtRet_t cnrtMemsetAsync(void* pointer, int value, size_t bytes, cnrtQueue_t queue) {
  return enter(__func__, [=](Runtime& runtime) {
    set(runtime, "cnrtMemsetAsync", false, runtime.queue(queue), pointer, value, bytes);
  });
}
