// The interface between the preloaded library and the simulator, which has a linker namespace and
// a C library of its own. Only plain data crosses it: no exception, and no memory to be freed.
#pragma once

#include <sys/types.h>
#include <ucontext.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace presil::bridge {

inline constexpr const char* session_variable = "PRESIL_SESSION";
inline constexpr const char* preload_variable = "LD_PRELOAD";
inline constexpr const char* asan_variable = "ASAN_OPTIONS";
inline constexpr const char* asan_setting = "verify_asan_link_order=0";

enum class Node { driver, memory };
inline constexpr std::array node_names{"fpgadrv0", "fpgamem0"};  // in /dev

// What the preloaded library offers.
struct Host {
  // The simulator keeps every address that it maps for the program within these. in_gdb.py reads
  // them.
  std::atomic<std::uintptr_t> low = 0;
  std::atomic<std::uintptr_t> high = 0;

  const char* session = nullptr;
  void (*flush_output)() = nullptr;
  const char* single_threaded = nullptr;     // the program's __libc_single_threaded
  pid_t thread = 0;                          // the one that is in the simulator
  std::uintptr_t stack_pointer = 0;          // of that thread, at the return address of its way in
  std::atomic<bool> catches_faults = false;  // has the program ever had a handler for SIGSEGV?

  // Set by the simulator when a debugger should stop for the call in progress.
  bool stop_debugger = false;
};

struct Mapping {
  std::uintptr_t address;
  std::size_t length;
  int flags;
  std::int64_t offset;
};

// One call at a time, on a large private stack, with signals blocked. A negative result is -errno.
class Simulator {
 public:
  virtual long open(Node node) = 0;
  virtual long map(Node node, const Mapping& mapping) = 0;
  virtual long ioctl(Node node, std::uint32_t request, std::uintptr_t argument) = 0;

  // Whether any of the range is the simulator's; and munmap for such a range.
  virtual bool owns(std::uintptr_t address, std::size_t length) = 0;
  virtual long unmap(std::uintptr_t address, std::size_t length) = 0;

  // True if the program may go on; false for a real crash.
  virtual bool fault(std::uintptr_t address, ucontext_t& context) = 0;

  // The kernel is about to read or write the range for the program, and cannot trap.
  virtual void lend(std::uintptr_t address, std::size_t length, bool for_writing) = 0;

  // True if the sleep was simulated, and need not be slept.
  virtual bool sleep(std::uint64_t ns) = 0;

  virtual void forked() = 0;  // in the child
  virtual void exiting() = 0;

 protected:
  ~Simulator() = default;
};

inline constexpr const char* simulator_library = "libpresil_fpga.so";
inline constexpr const char* entry_name = "presil_simulator";
using Entry = Simulator*(Host* host);

}  // namespace presil::bridge
