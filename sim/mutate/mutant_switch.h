// Compiled with a design that has mutants in it. Two environment variables control it:
//
//   PRESIL_MUTANT   The number of the one mutant that is on. Without it the design is unchanged.
//   PRESIL_REACHED  A file of max_switches bytes. Byte N becomes 1 once switch N is evaluated.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace presil::mutate {

inline constexpr unsigned max_switches = 4096;  // a page

struct Switches {
  Switches() {
    if (const char* number = std::getenv("PRESIL_MUTANT")) on = std::strtoul(number, nullptr, 10);
    const char* const path = std::getenv("PRESIL_REACHED");
    if (path == nullptr) return;
    // All processes of a run share the file, and it is whole however they end.
    const int file = openat(AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    constexpr int flags = MAP_SHARED | MAP_FIXED;
    if (mmap(reached.data(), max_switches, PROT_READ | PROT_WRITE, flags, file, 0) == MAP_FAILED) {
      std::perror(path);
      std::abort();
    }
    close(file);
  }

  alignas(max_switches) std::array<bool, max_switches> reached{};
  unsigned on = 0;
};

}  // namespace presil::mutate

#ifdef VM_COVERAGE  // which only a design's build defines
inline presil::mutate::Switches presil_switches;

inline bool presil_mutant(unsigned number) {
  presil_switches.reached[number] = true;
  return __builtin_expect(number == presil_switches.on, false);
}
#endif
