// The simulator's own C library starts none of the program's threads, and never hears of their end.
// So each would get a heap and a cache of its own, and leave them behind. As calls come one at a
// time, that library is made to see one thread: the one that loaded it.
#pragma once

#include <cstddef>
#include <vector>

namespace presil::fpga {

class OneThread {
 public:
  OneThread();

  // Call it first on each way in.
  void enter() const;

 private:
  std::vector<std::byte> variables_;  // the C library's thread-local ones
  std::ptrdiff_t errno_offset_ = 0;   // among them
};

}  // namespace presil::fpga
