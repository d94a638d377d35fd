// An open node is a socket whose name says what it is. The names are in the abstract namespace:
// they start with a zero byte, and are in no file system.
#pragma once

#include <sys/socket.h>

#include "sim/board/link/messages.h"

namespace presil::link {

struct NodeSocketName {
  sa_family_t family = AF_UNIX;
  std::array<char, 18> mark{"\0presil-node"};
  std::int32_t run_pid = 0;
  File file;
};

// stdio writes past any hook. So the socket of an attribute is connected to this one, which the
// board reads before each request.
struct BoardSocketName {
  sa_family_t family = AF_UNIX;
  std::array<char, 18> mark{"\0presil-board"};
  std::int32_t run_pid = 0;
};

}  // namespace presil::link
