// never_restarts VALUE: copies that value, in itself and in a child, and never writes the scale
// register. traces/golden/processes.toml has its digests from presil 0.1.0, so what it commands may
// not change.
#include <sys/wait.h>
#include <unistd.h>

#include "bare_driver.h"

static void copy_value(float value) {
  const Buffer in = allocate(64);
  const Buffer out = allocate(64);
  for (size_t i = 0; i < 64; ++i) in.data[i] = value;
  flush(in);
  registers[SOURCE] = in.physical;
  registers[DESTINATION] = out.physical;
  registers[LENGTH] = 64;
  registers[COMMAND] = 3;
  await(BYPASS_DONE);
  release(in);
  release(out);
}

int main(int argc, char** argv) {
  const float value = argc > 1 ? strtof(argv[1], NULL) : 0;
  open_board();
  copy_value(value);
  if (fork() == 0) {
    copy_value(value / 2);
    copy_value(value * 8);
    _exit(0);
  }
  wait(NULL);
  copy_value(value * 2);
}
