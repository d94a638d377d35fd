// Four processes that take turns on the board, in the same order on every run.
// traces/golden/processes.toml has its digests from presil 0.1.0, so what it commands may not
// change.
#include <sys/wait.h>
#include <unistd.h>

#include "bare_driver.h"

enum { SCALE = 0x080 / 8 };

// A forked child that copies as many floats as it is told, each time it is told.
typedef struct {
  int orders;
  int answers;
} Child;

static void copy_floats(size_t count) {
  const Buffer in = allocate(count);
  const Buffer out = allocate(count);
  for (size_t i = 0; i < count; ++i) in.data[i] = (float)(count + i);
  flush(in);
  registers[SCALE] = 0;
  copy(in, out, count);
  invalidate(out);
  if (out.data[count - 1] != in.data[count - 1]) exit(1);
  release(in);
  release(out);
}

static Child fork_child(void) {
  int orders[2];
  int answers[2];
  if (pipe(orders) != 0 || pipe(answers) != 0) exit(1);
  if (fork() != 0) {
    close(answers[1]);
    return (Child){orders[1], answers[0]};
  }
  size_t count = 0;
  while (read(orders[0], &count, sizeof count) > 0 && count != 0) {
    copy_floats(count);
    if (write(answers[1], "", 1) != 1) exit(1);
  }
  exit(0);
}

// A count of 0 ends the child.
static void tell(Child child, size_t count) {
  char answer = 0;
  if (write(child.orders, &count, sizeof count) < 0) exit(1);
  if (read(child.answers, &answer, 1) != (count != 0)) exit(1);
}

int main(int argc, char** argv) {
  open_board();
  if (argc > 1) {
    copy_floats(900);
    copy_floats(1000);
    return 0;
  }
  copy_floats(100);
  const Child older = fork_child();
  copy_floats(200);
  const Child younger = fork_child();
  copy_floats(300);
  tell(younger, 400);
  tell(older, 500);
  copy_floats(600);
  tell(younger, 700);
  tell(older, 800);
  if (fork() == 0) {
    execl("/proc/self/exe", argv[0], "again", NULL);
    return 1;
  }
  int status = 0;
  wait(&status);
  copy_floats(1100);
  tell(older, 0);
  tell(younger, 0);
  return status != 0;
}
