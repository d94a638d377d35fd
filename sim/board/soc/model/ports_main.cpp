// presil-model-ports LIBRARY FILE: constructs a user's model, and writes its ports to the file. So
// the `presil` program needs no SystemC, and runs none of the model's code.
#include <unistd.h>

#include "sim/board/soc/model/module.h"
#include "util/codec/codec.h"
#include "util/os/files.h"

int main(int argc, char** argv) {
  using namespace presil;
  try {
    if (argc != 3) throw Error("this is a part of `presil run`");
    const soc_board::Module module(argv[1], "device");
    write_file(argv[2], codec::to_bytes(module.ports()));
    _exit(0);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
