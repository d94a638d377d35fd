// Several processes on one board.
#include <pthread.h>
#include <sys/wait.h>

#include <csignal>
#include <functional>
#include <vector>

#include "driver.h"

namespace {

uint64_t number_argument(int index) { return std::strtoull(arguments[index], nullptr, 0); }

void require_success(pid_t child) {
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

void in_child(const std::function<void()>& work, pid_t (*make_child)() = fork) {
  const pid_t child = make_child();
  if (child == 0) {
    work();
    std::_Exit(0);
  }
  require_success(child);
}

void say_ready() {
  std::printf("ready %d\n", getpid());
  std::fflush(stdout);
}

}  // namespace

CASE(set_register) { Driver()[number_argument(2)] = number_argument(3); }

CASE(print_register) { std::printf("%#lx\n", uint64_t{Driver()[number_argument(2)]}); }

CASE(await_a_bypass) { Driver().await(2); }

// It leaves the interrupt to another process.
CASE(start_a_bypass) {
  const Driver driver;
  const Block x = driver.input(64, one);
  driver.start_bypass(x, x, 64);
  usleep(1000);
  Driver::free(x);
}

CASE(child_shares_buffers) {
  Driver driver;
  for (pid_t (*make_child)() : {fork, _Fork}) {
    const Block x = driver.input(5000, one);
    const Block out = driver.allocate(x.bytes);
    in_child(
        [&] {
          driver.flush(x);
          x.fill(two);
          driver.flush(x);
          driver.add(x, x, out, 5000);
        },
        make_child);
    REQUIRE(x.holds(two));
    driver.invalidate(out);
    REQUIRE(out.holds<uint16_t>(0x4400));
    Driver::free(x);
    Driver::free(out);
  }
}

CASE(buffer_outlives_its_parents_munmap) {
  Driver driver;
  const Block x = driver.input(64, one);
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const pid_t child = fork();
  if (child == 0) {
    char go = 0;
    REQUIRE(read(ends[0], &go, 1) == 1 && driver.device_sees(x, one));
    std::exit(0);
  }
  Driver::free(x);
  REQUIRE(write(ends[1], "x", 1) == 1);
  require_success(child);
}

CASE(parent_reads_childs_result) {
  Driver driver;
  const Block x = driver.input(64, one);
  const Block out = driver.allocate(128);
  in_child([&] { driver.add(x, x, out, 64); });
  REQUIRE(GUILTY(out.as<volatile uint16_t>()[3] != two));
  Driver::free(x);
  Driver::free(out);
}

CASE(child_forgets_to_flush) {
  Driver driver;
  const Block x = driver.input(64, one);
  in_child([&] {
    x.fill(two);
    GUILTY(driver.bypass(x, x, 64));
  });
  Driver::free(x);
}

// The board has 4 MiB.
CASE(memory_of_a_killed_child_comes_back) {
  const Driver driver;
  for (int round = 0; round < 3; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      REQUIRE(driver.allocate(4 << 20).data != nullptr);
      std::raise(SIGKILL);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
  }
}

// Each is killed at some point of its work, perhaps while it waits for the board.
CASE(children_are_killed_at_work) {
  Driver driver;
  const Block x = driver.input(4096, one);
  for (int round = 0; round < 40; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      for (uint64_t i = 0;; ++i) {
        driver[0x418] = i;
        driver.flush(x);
      }
    }
    usleep(round * 50);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    driver.check_an_add();
  }
  Driver::free(x);
}

CASE(fork_handler_uses_the_device) {
  static Driver* driver = nullptr;
  pthread_atfork([] { (*driver)[0x418] = 7; }, nullptr, [] { REQUIRE((*driver)[0x418] == 7); });
  Driver opened;
  driver = &opened;
  in_child([] {});
}

CASE(background_child_adds) {
  Driver driver;
  if (fork() != 0) return;
  usleep(200'000);
  driver.check_an_add();
  std::exit(0);
}

CASE(background_child_keeps_a_leak) {
  const Driver driver;
  REQUIRE(GUILTY(driver.allocate(64)).data != nullptr);
  if (fork() != 0) return;
  usleep(100'000);
  std::_Exit(0);
}

// Leaves a daemon behind that never uses the board again, and works until it is killed.
CASE(works_for_ever) {
  Driver driver;
  driver.check_an_add();
  if (fork() == 0) {
    setsid();
    for (;;) pause();
  }
  say_ready();
  for (;;) driver.check_an_add();
}

CASE(idles) {
  Driver().check_an_add();
  say_ready();
  pause();
}

CASE(source_of_a_child_that_has_ended) {
  Driver driver;
  const Block out = driver.allocate(128);
  in_child([&] { driver[0x408] = driver.input(64, one).address; });
  GUILTY(driver.bypass({nullptr, driver[0x408], 128}, out, 64));
  Driver::free(out);
}

// The parent waits in `read` while its child's operation writes to the same page.
CASE(read_beside_a_childs_result) {
  Driver driver;
  const Block page = driver.input(2048, one);
  REQUIRE(madvise(page.data, page.bytes, MADV_DONTFORK) == 0);
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const pid_t child = fork();
  if (child == 0) {
    usleep(100'000);
    driver.bypass(page.at(0, 128), page.at(128, 128), 64);
    REQUIRE(write(ends[1], "abcd", 4) == 4);
    std::_Exit(0);
  }
  REQUIRE(read(ends[0], page.data + 1024, 4) == 4 && page.data[1027] == 'd');
  require_success(child);
  Driver::free(page);
}

CASE(child_starts_it_after_an_alarm) {
  const Driver driver;
  const Block x = driver.input(64, one);
  if (fork() == 0) {
    std::signal(SIGALRM, [](int) {});
    alarm(1);
    pause();
    driver.start_bypass(x, x, 64);
    std::_Exit(0);
  }
  driver.await(2);
  Driver::free(x);
}
