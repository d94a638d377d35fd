// cnrt's allocations, copies and fills.
#include <cstring>

#include "host/mlu/cnrt/runtime.h"

using namespace presil::cnrt;

void presil::cnrt::require_range(Runtime& runtime, const char* role, const void* address,
                                 std::size_t bytes, bool on_device) {
  const auto refuse = [&](const std::string& problem, Driver::Misuse how) {
    runtime.driver.misused(how, std::string("the ") + role + " of a copy or fill " + problem,
                           address);
    throw Failure{cnrtErrorArgsInvalid, std::string("the ") + role + " " + problem};
  };
  if (address == nullptr) refuse("is null", Driver::Misuse::wrong_side);
  const Driver::Place place = runtime.driver.locate(address);
  if (place.on_device != on_device) {
    refuse(on_device ? "is not device memory" : "is device memory, against the direction",
           Driver::Misuse::wrong_side);
  }
  if (!on_device) return;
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

void copy(Runtime& runtime, cnrtQueue& queue, void* dst, const void* src, std::size_t bytes,
          cnrtMemTransDir_t direction) {
  if (static_cast<unsigned>(direction) > cnrtMemcpyNoDirection) {
    throw Failure{cnrtErrorMemcpyDirectionInvalid, "the direction is not a cnrtMemTransDir_t"};
  }
  if (bytes == 0) return;
  bool from_device = direction != cnrtMemcpyHostToDev && direction != cnrtMemcpyHostToHost;
  bool to_device = direction != cnrtMemcpyDevToHost && direction != cnrtMemcpyHostToHost;
  if (direction == cnrtMemcpyNoDirection) {
    from_device = runtime.driver.locate(src).on_device;
    to_device = runtime.driver.locate(dst).on_device;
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
  queue.end = runtime.driver.transfer(path, dst, src, bytes, runtime.earliest(queue));
}

void set(Runtime& runtime, cnrtQueue& queue, void* pointer, int value, std::size_t bytes) {
  if (bytes == 0) return;
  require_range(runtime, "destination", pointer, bytes, true);
  const auto byte = static_cast<unsigned char>(value);
  queue.end =
      runtime.driver.transfer(Driver::Path::fill, pointer, &byte, bytes, runtime.earliest(queue));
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
    if (runtime.driver.locate(pointer).allocation.data() != pointer) {
      const std::string reason = "is not from cnrtMalloc, or is already freed";
      runtime.driver.misused(Driver::Misuse::not_allocated,
                             "the pointer given to cnrtFree " + reason, pointer);
      throw Failure{cnrtErrorArgsInvalid, "the pointer " + reason};
    }
    runtime.driver.release(pointer);
  });
}

cnrtRet_t cnrtHostMalloc(void** pointer, size_t bytes) {
  return enter(__func__, [=](Runtime& runtime) {
    require(pointer != nullptr, "the pointer is null");
    *pointer = nullptr;
    require(bytes != 0, "the size is 0");
    if (posix_memalign(pointer, 64, bytes) != 0) {
      throw Failure{cnrtErrorSysNoMem, std::to_string(bytes) + " bytes are asked for"};
    }
    runtime.host_allocations[static_cast<std::byte*>(*pointer)] = bytes;
  });
}

cnrtRet_t cnrtFreeHost(void* pointer) {
  return enter(__func__, [=](Runtime& runtime) {
    if (pointer == nullptr) return;
    require(runtime.host_allocations.erase(static_cast<std::byte*>(pointer)) == 1,
            "the pointer is not from cnrtHostMalloc, or is already freed");
    std::free(pointer);
  });
}

cnrtRet_t cnrtMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return enter(__func__, [=](Runtime& runtime) {
    require(free_bytes != nullptr && total_bytes != nullptr, "a pointer is null");
    *free_bytes = runtime.driver.free_bytes();
    *total_bytes = static_cast<std::size_t>(runtime.driver.properties().totalMem) << 20;
  });
}

cnrtRet_t cnrtPointerGetAttributes(cnrtPointerAttributes_t* attributes, const void* pointer) {
  return enter(__func__, [=](Runtime& runtime) {
    require(attributes != nullptr && pointer != nullptr, "a pointer is null");
    void* const address = const_cast<void*>(pointer);
    const auto* const byte = static_cast<const std::byte*>(pointer);
    const std::size_t device_bytes = runtime.driver.locate(pointer).allocation.size();
    const auto host = runtime.host_allocations.lower_bound(byte);
    *attributes = {cnrtMemTypeUnregistered, -1};
    if (device_bytes != 0) {
      *attributes = {cnrtMemTypeDevice, 0, device_bytes, address, nullptr};
    } else if (host != runtime.host_allocations.end() && byte < host->first + host->second) {
      *attributes = {cnrtMemTypeHost, 0, host->second, nullptr, address};
    }
  });
}

cnrtRet_t cnrtMemcpy(void* dst, const void* src, size_t bytes, cnrtMemTransDir_t direction) {
  return enter(__func__, [=](Runtime& runtime) {
    runtime.wait_for_all();
    copy(runtime, runtime.default_queue, dst, src, bytes, direction);
    runtime.wait_for(runtime.default_queue);
  });
}

cnrtRet_t cnrtMemcpyAsync(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                          cnrtMemTransDir_t direction) {
  return enter(__func__, [=](Runtime& runtime) {
    copy(runtime, runtime.queue(queue), dst, src, bytes, direction);
  });
}

cnrtRet_t cnrtMemcpyAsync_V2(void* dst, const void* src, size_t bytes, cnrtQueue_t queue,
                             cnrtMemTransDir_t direction) {
  return cnrtMemcpyAsync(dst, src, bytes, queue, direction);
}

cnrtRet_t cnrtMemset(void* pointer, int value, size_t bytes) {
  return enter(__func__, [=](Runtime& runtime) {
    runtime.wait_for_all();
    set(runtime, runtime.default_queue, pointer, value, bytes);
    runtime.wait_for(runtime.default_queue);
  });
}

cnrtRet_t cnrtMemsetAsync(void* pointer, int value, size_t bytes, cnrtQueue_t queue) {
  return enter(__func__, [=](Runtime& runtime) {
    set(runtime, runtime.queue(queue), pointer, value, bytes);
  });
}
