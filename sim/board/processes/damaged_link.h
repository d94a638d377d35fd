// The link lies in the program's memory, so a wild pointer can change a request.
#pragma once

#include "util/os/error.h"

namespace presil::fpga {

inline Error damaged_link() {
  return Error(
      "the program has overwritten the memory that it shares with the board; look for a wild "
      "pointer with -fsanitize=address");
}

}  // namespace presil::fpga
