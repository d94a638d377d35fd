#include "device.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <utility>

#include "board.h"

namespace paddle_mobile::fpga {
namespace {

constexpr bool kd = board == Board::kd;
constexpr const char* driver_node = "/dev/fpgadrv0";
constexpr const char* memory_node = "/dev/fpgamem0";
constexpr size_t register_bytes = 0x1000;
constexpr off64_t register_base = 0x8000'0000;
constexpr off64_t memory_base = 0x2000'0000;
constexpr uint32_t status_register = 0x050;

struct Pair {
  uint64_t first;
  uint64_t second;
};
constexpr unsigned long invalidate_request = _IOW(kd ? 'G' : 'F', 12, Pair);
constexpr unsigned long flush_request = _IOW(kd ? 'G' : 'F', 13, Pair);
constexpr unsigned long translate_request = _IOWR('F', 15, Pair);

struct State {
  std::mutex engines;  // taken before `memory` where both are
  std::mutex memory;
  int driver_fd = -1;
  int memory_fd = -1;
  volatile uint64_t* registers = nullptr;
  std::map<uintptr_t, Place> buffers;
};

// Never destroyed: a static tensor may free its buffer after everything else has gone.
State& state() {
  static auto* const the_state = new State;
  return *the_state;
}

int open_node(const char* path) {
  const int fd = open(path, O_RDWR);
  if (fd < 0) fail("cannot open ", path, ": ", std::strerror(errno), ". Is there a board?");
  return fd;
}

void* map(int fd, size_t bytes, off64_t offset, const char* what) {
  void* address = mmap64(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
  if (address == MAP_FAILED)
    fail("cannot map ", bytes, " bytes of ", what, ": ", std::strerror(errno));
  return address;
}

void close_all(State& device) {
  if (device.registers != nullptr) {
    munmap(const_cast<uint64_t*>(std::exchange(device.registers, nullptr)), register_bytes);
  }
  if (device.driver_fd >= 0) close(device.driver_fd);
  if (device.memory_fd >= 0 && !kd) close(device.memory_fd);
  device.driver_fd = device.memory_fd = -1;
}

int open_fd(int fd) {
  if (fd < 0) fail("the FPGA is not open; call open_device() first");
  return fd;
}

int maintain_cache(unsigned long request, const char* name, void* address, size_t size) {
  const Place place = require_place(address, size, name);
  const Pair range{kd ? reinterpret_cast<uintptr_t>(address) : place.physical - memory_base, size};
  const std::scoped_lock lock(state().memory);
  if (ioctl(open_fd(state().memory_fd), request, &range) != 0) {
    fail(name, " failed: ", std::strerror(errno));
  }
  return 0;
}

}  // namespace

int open_device() {
  State& device = state();
  const std::scoped_lock lock(device.engines, device.memory);
  if (device.driver_fd >= 0) return device.driver_fd;
  try {
    device.driver_fd = open_node(driver_node);
    device.memory_fd = kd ? device.driver_fd : open_node(memory_node);
    if (!kd) {
      device.registers = static_cast<uint64_t*>(
          map(device.driver_fd, register_bytes, register_base, "the FPGA's registers"));
    }
  } catch (const Error&) {
    close_all(device);
    throw;
  }
  return device.driver_fd;
}

int close_device() {
  const std::scoped_lock lock(state().engines, state().memory);
  close_all(state());
  return 0;
}

uint64_t FPGAVersion() {
  if (kd) fail("the KD board has no version register");
  return Engines().read(status_register);
}

void* fpga_malloc(size_t size) {
  State& device = state();
  const std::scoped_lock lock(device.memory);
  size = std::max<size_t>(size, 1);
  void* address = map(open_fd(device.memory_fd), size, kd ? 0 : memory_base, "device memory");
  Pair translation{reinterpret_cast<uintptr_t>(address), 0};
  if (!kd && ioctl(device.memory_fd, translate_request, &translation) != 0) {
    const int cause = errno;
    munmap(address, size);
    fail("cannot get a buffer's physical address: ", std::strerror(cause));
  }
  device.buffers[translation.first] = {
      .address = address, .physical = translation.second, .bytes = size};
  return address;
}

void fpga_free(void* ptr) {
  const std::scoped_lock lock(state().memory);
  const auto buffer = state().buffers.extract(reinterpret_cast<uintptr_t>(ptr));
  if (buffer) munmap(ptr, buffer.mapped().bytes);
}

void fpga_copy(void* dst, const void* src, size_t num) {
  if (num > 0) std::memmove(dst, src, num);
}

int fpga_flush(void* address, size_t size) {
  return maintain_cache(flush_request, "fpga_flush", address, size);
}

int fpga_invalidate(void* address, size_t size) {
  return maintain_cache(invalidate_request, "fpga_invalidate", address, size);
}

size_t row_pitch(size_t row_elements) { return align(row_elements, calibrated ? 32 : 16); }

Place find_place(const void* address) {
  const std::scoped_lock lock(state().memory);
  const auto number = reinterpret_cast<uintptr_t>(address);
  auto entry = state().buffers.upper_bound(number);
  if (entry == state().buffers.begin()) return {};
  Place place = (--entry)->second;
  const size_t offset = number - entry->first;
  if (offset > place.bytes) return {};
  place.advance(offset);
  return place;
}

Place require_place(const void* address, size_t bytes, const char* role) {
  const Place place = find_place(address);
  if (place.address == nullptr)
    fail(role, ": ", address, " is not in a live buffer from fpga_malloc");
  if (place.bytes < bytes) {
    fail(role, ": ", bytes, " bytes are needed, but the buffer has ", place.bytes, " from there");
  }
  return place;
}

void describe_buffer(const void* buffer, const Layout& layout, size_t digest) {
  const std::scoped_lock lock(state().memory);
  const auto entry = state().buffers.find(reinterpret_cast<uintptr_t>(buffer));
  if (entry == state().buffers.end()) return;
  entry->second.layout = layout;
  entry->second.digest = digest;
}

Engines::Engines() : lock_(state().engines), registers_(state().registers) {
  open_fd(state().driver_fd);
}

uint64_t Engines::read(uint32_t offset) const { return registers_[offset / 8]; }

void Engines::ioctl(unsigned long request, const void* argument, const char* name) const {
  if (::ioctl(state().driver_fd, request, argument) != 0) {
    fail("the FPGA's ", name, " failed: ", std::strerror(errno));
  }
}

}  // namespace paddle_mobile::fpga
