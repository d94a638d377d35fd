#include "testbench/host/fpga/fake_device.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "sim/client/x86_64/executor.h"

namespace fake {
namespace {

constexpr int driver_fd = 100;
constexpr uint64_t memory_base = 0x2000'0000;

struct Buffer {
  uintptr_t mapped;
  uint64_t physical;
  size_t bytes;
};
std::vector<Buffer> buffers;
std::map<const void*, std::string> names;
void* register_page = nullptr;

const char* node(int fd) { return fd == driver_fd ? "drv" : "mem"; }

// The name of the buffer that starts at a physical address, or else the number.
std::string name_or_number(uint64_t value) {
  for (const Buffer& buffer : buffers) {
    const auto named = names.find(reinterpret_cast<void*>(buffer.mapped));
    if (buffer.physical == value && named != names.end()) return named->second;
  }
  return fmt::format("{:#x}", value);
}

std::string locate(uint64_t address, uint64_t Buffer::* start) {
  for (size_t i = 0; i < buffers.size(); ++i) {
    const uint64_t offset = address - buffers[i].*start;
    if (offset > buffers[i].bytes) continue;
    const auto named = names.find(reinterpret_cast<void*>(buffers[i].mapped + offset));
    return named != names.end() ? named->second : fmt::format("b{}+{:#x}", i + 1, offset);
  }
  return fmt::format("{:#x}", address);
}

std::string register_value(uint32_t offset, uint64_t value) {
  if (offset == 0x808 || offset == 0x810) {
    return locate(value >> 32, &Buffer::physical) + ":" +
           locate(value & 0xFFFF'FFFF, &Buffer::physical);
  }
  if (offset >= 0xC00 && offset < 0xF00) {
    return name_or_number(value >> 32) + ":" + name_or_number(value & 0xFFFF'FFFF);
  }
  const bool address = offset == 0x408 || offset == 0x410 || (offset > 0xF00 && offset < 0xF20);
  return address ? locate(value, &Buffer::physical) : fmt::format("{:#018x}", value);
}

class Registers final : public presil::x86::Bus {
  bool load(uintptr_t address, std::span<std::byte> bytes, bool /*exact*/) override {
    const uint32_t offset = address % 4096;
    const uint64_t value = offset == 0x000   ? std::exchange(interrupt_, 0)
                           : offset == 0x080 ? 0x3F00'0000'4000'0000
                                             : 0x1234;
    print(fmt::format("read {:#05x} {:#018x}", offset, value));
    std::memcpy(bytes.data(), &value, sizeof value);
    return bytes.size() == sizeof value;
  }
  bool store(uintptr_t address, std::span<const std::byte> bytes) override {
    const uint32_t offset = address % 4096;
    uint64_t value = 0;
    std::memcpy(&value, bytes.data(), sizeof value);
    print(fmt::format("write {:#05x} {}", offset, register_value(offset, value)));
    if (offset % 0x100 == 0) interrupt_ = offset == 0x400 ? 2 : offset == 0xC00 ? 4 : 8;
    return bytes.size() == sizeof value;
  }
  uint64_t interrupt_ = 0;
};

void on_fault(int /*signal*/, siginfo_t* info, void* context) {
  static presil::x86::Executor executor;
  static Registers registers;
  const auto offset =
      static_cast<size_t>(static_cast<char*>(info->si_addr) - static_cast<char*>(register_page));
  if (offset >= 4096 ||
      executor.step(*static_cast<ucontext_t*>(context), registers) != presil::x86::Outcome::done) {
    std::signal(SIGSEGV, SIG_DFL);
  }
}

template <typename T>
T field(const char* argument, size_t offset) {
  T value{};
  std::memcpy(static_cast<void*>(&value), argument + offset, sizeof(T));
  return value;
}

std::string image(const char* label, const char* at) {
  const auto word = [&](size_t i) { return field<uint32_t>(at, 16 + 4 * i); };
  return fmt::format(
      "{0}.addr={1} {0}.scale={2} {0}.c={3} {0}.w={4} {0}.h={5} {0}.pad_w={6} {0}.pad_h={7}", label,
      where(field<void*>(at, 0)), where(field<void*>(at, 8)), word(0), word(1), word(2), word(3),
      word(4));
}

std::string output(const char* at) {
  auto* scale = field<float*>(at, 8);
  scale[0] = 0.5F;
  scale[1] = 2.0F;
  return fmt::format("out.addr={} out.scale={}", where(field<void*>(at, 0)), where(scale));
}

std::string window(const char* at) {
  const auto word = [&](size_t i) { return field<uint32_t>(at, 4 * i); };
  return fmt::format("kw={} kh={} sw={} sh={}", word(0), word(1), word(2), word(3));
}

std::string describe(unsigned long request, char* at) {
  const auto word = [&](size_t i) { return field<uint32_t>(at, 4 * i); };
  const auto u16 = [&](size_t offset) { return field<uint16_t>(at, offset); };
  const auto pointer = [&](size_t offset) { return where(field<void*>(at, offset)); };
  const char* cache = (request & 1) != 0 ? "flush" : "invalidate";
  switch (request) {
    case 0xC010460F:
      for (const Buffer& buffer : buffers) {
        if (buffer.mapped != field<uintptr_t>(at, 0)) continue;
        const auto given = field<uint64_t>(at, 8);
        std::memcpy(at + 8, &buffer.physical, 8);
        return fmt::format("vm2phy virt={} phys_in={:#x}", where(field<void*>(at, 0)), given);
      }
      return "vm2phy of no buffer";
    case 0x4010460C:
    case 0x4010460D:
      return fmt::format("{} offset={} size={:#x}", cache,
                         locate(field<uint64_t>(at, 0) + memory_base, &Buffer::physical),
                         field<uint64_t>(at, 8));
    case 0x4010470C:
    case 0x4010470D:
      return fmt::format("{} addr={} size={:#x}", cache, where(field<void*>(at, 0)),
                         field<uint64_t>(at, 8));
    case 0x40484718:
      return fmt::format("bypass in_type={} out_type={} in_layout={} out_layout={} {} {}", word(0),
                         word(1), word(2), word(3), image("in", at + 16), output(at + 56));
    case 0x40704717:
      return fmt::format("ew relu={:d} const0={:#x} const1={:#x} {} {} {}", at[0], word(1), word(2),
                         image("in0", at + 16), image("in1", at + 56), output(at + 96));
    case 0x40704715:
      return fmt::format("conv relu={:d} table={} filter={} filter.scale={} n={} g={} {} {} {}",
                         at[0], pointer(8), pointer(16), pointer(24), word(8), word(9),
                         window(at + 40), image("in", at + 56), output(at + 96));
    case 0x40584716:
      return fmt::format("pool mode={} factor={:#x} {} {} {} out.w={} out.h={}", u16(0), u16(2),
                         window(at + 4), image("in", at + 24), output(at + 64), u16(80), u16(82));
    case 0x4068471F:
      return fmt::format("dwconv relu={:d} table={} filter={} {} {} {} out.w={} out.h={} sub={}",
                         at[0], pointer(8), pointer(16), window(at + 24), image("in", at + 40),
                         output(at + 80), u16(96), u16(98), u16(100));
    case 0x40014734:
      return "reset";
    default:
      return "unknown";
  }
}

}  // namespace

void print(const std::string& line) {
  if (recording) std::puts(line.c_str());
}

void name(const void* address, const std::string& name) { names[address] = name + "+0x0"; }

std::string where(const void* address) {
  const auto named = names.find(address);
  return named != names.end() ? named->second
                              : locate(reinterpret_cast<uintptr_t>(address), &Buffer::mapped);
}

extern "C" int __wrap_open(const char* path, int flags) {
  const int fd = std::strcmp(path, "/dev/fpgadrv0") == 0 ? driver_fd : driver_fd + 1;
  print(fmt::format("open {} flags={:#x} -> {}", path, flags, node(fd)));
  return fd;
}

extern "C" int __wrap_close(int fd) {
  print(fmt::format("close {}", node(fd)));
  return 0;
}

extern "C" void* __wrap_mmap64(void* hint, size_t bytes, int prot, int flags, int fd,
                               off_t offset) {
  const bool registers = offset == 0x8000'0000;
  void* address =
      mmap(hint, bytes + 4096, registers ? PROT_NONE : prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (registers) {
    register_page = address;
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, nullptr);
  } else {
    const uint64_t next =
        buffers.empty() ? memory_base : buffers.back().physical + buffers.back().bytes;
    buffers.push_back({reinterpret_cast<uintptr_t>(address), (next / 4096 + 1) * 4096, bytes});
  }
  print(fmt::format("mmap {} len={:#x} prot={:#x} flags={:#x} off={:#x} -> {}", node(fd), bytes,
                    prot, flags, offset, registers ? "regs" : fmt::format("b{}", buffers.size())));
  return address;
}

// The pages stay, so that no address is used twice.
extern "C" int __wrap_munmap(void* address, size_t bytes) {
  const std::string place = address == register_page ? "regs" : where(address);
  print(fmt::format("munmap {} len={:#x}", place.substr(0, place.find("+0x0")), bytes));
  return 0;
}

extern "C" int __wrap_ioctl(int fd, unsigned long request, char* argument) {
  print(fmt::format("ioctl {} {:#x} {}", node(fd), request, describe(request, argument)));
  return 0;
}

}  // namespace fake
