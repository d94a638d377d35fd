// Threads, processes and signals.
#include <pthread.h>
#include <spawn.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <thread>
#include <vector>

#include "driver.h"

namespace {

void crash() {
  int* volatile nowhere = nullptr;
  *nowhere = 1;
}

void require_success(pid_t child) {
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

sigjmp_buf recovery;
void* volatile fault_address = nullptr;

void recover(int /*signal*/, siginfo_t* info, void* /*context*/) {
  fault_address = info->si_addr;
  siglongjmp(recovery, 1);
}

void install(void (*handler)(int, siginfo_t*, void*), int flags = 0) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | flags;
  sigfillset(&action.sa_mask);
  REQUIRE(sigaction(SIGSEGV, &action, nullptr) == 0);
}

void check_own_handler(Driver& driver) {
  struct sigaction seen{};
  sigaction(SIGSEGV, nullptr, &seen);
  REQUIRE(seen.sa_sigaction == recover);
  auto* page = static_cast<volatile char*>(
      mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (volatile int i = 0; i < 3; i = i + 1) {
    driver.check_an_add();
    if (sigsetjmp(recovery, 1) == 0) page[i] = 1;
    REQUIRE(fault_address == page + i);
  }
}

[[gnu::noinline]] int recurse(const volatile int* outer) {
  const volatile int depth = *outer + 1;
  return depth < 0 ? 0 : recurse(&depth) + depth;
}

}  // namespace

CASE(threads) {
  Driver shared;
  std::mutex engines;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, driver = shared]() mutable {
      for (int i = 0; i < 100; ++i) {
        const Block x = driver.input(256, one);
        REQUIRE(driver.kd || driver[0x050] == 1);
        {
          const std::scoped_lock lock(engines);
          driver.add(x, x, x, 256);
        }
        driver.invalidate(x);
        REQUIRE(x.holds(two));
        Driver::free(x);
      }
    });
  }
}

CASE(blocked_signals) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  Driver().check_an_add();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_attr_setstacksize(&attributes, 64 << 10);
  pthread_t thread{};
  pthread_create(
      &thread, &attributes, [](void*) -> void* { return Driver().check_an_add(), nullptr; },
      nullptr);
  pthread_join(thread, nullptr);
}

CASE(timer_reads_a_register) {
  static Driver driver;
  static volatile sig_atomic_t ticks = 0;
  struct sigaction action{};
  action.sa_handler = [](int) { ticks = ticks + static_cast<int>(driver[0x050]); };
  sigfillset(&action.sa_mask);
  sigaction(SIGALRM, &action, nullptr);
  itimerval every{{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &every, nullptr);
  while (ticks < 200) driver.check_an_add();
  every = {};
  setitimer(ITIMER_REAL, &every, nullptr);
}

CASE(fork_while_busy) {
  Driver driver;
  const Block inherited = driver.result(64);
  std::atomic<bool> stop = false;
  std::jthread busy([&] {
    for (uint64_t i = 0; !stop; ++i) driver[0x418] = i;
  });
  for (int i = 0; i < 20; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      driver.check_an_add();
      driver.invalidate(inherited);
      std::exit(inherited.holds(three) ? 0 : 1);
    }
    require_success(child);
  }
  stop = true;
  Driver::free(inherited);
}

CASE(inherited_descriptor) {
  void* page = mmap(nullptr, 4096, read_write, MAP_SHARED, 100, register_offset);
  REQUIRE(page != MAP_FAILED && static_cast<volatile uint64_t*>(page)[0x050 / 8] == 1);
  Driver().check_an_add();
}

CASE(exec_with_an_empty_environment) {
  Driver driver;
  driver.check_an_add();
  dup2(driver.driver, 100);
  std::array<char*, 1> nothing{};
  std::string name = "one_add";
  std::array<char*, 3> argv{arguments[0], name.data(), nullptr};
  pid_t child = 0;
  REQUIRE(posix_spawn(&child, arguments[0], nullptr, nullptr, argv.data(), nothing.data()) == 0);
  require_success(child);
  execle(arguments[0], arguments[0], "inherited_descriptor", nullptr, nothing.data());
  REQUIRE(false);
}

CASE(cleared_environment) {
  clearenv();
  Driver().check_an_add();
}

CASE(use_in_a_destructor) {
  static struct Late {
    Driver driver;
    Block kept = driver.allocate(64);
    ~Late() {
      driver.check_an_add();
      Driver::free(kept);
    }
  } const late;
}

CASE(handler_before_open) {
  install(recover);
  Driver driver;
  check_own_handler(driver);
}

CASE(handler_after_open) {
  Driver driver;
  sysv_signal(SIGSEGV, SIG_IGN);
  driver.check_an_add();
  REQUIRE(std::signal(SIGSEGV, SIG_DFL) == SIG_IGN);
  driver.check_an_add();
  install(recover);
  check_own_handler(driver);
}

CASE(stack_overflow_handler) {
  static Driver driver;
  static std::array<char, 32 << 10> room;
  const stack_t stack{.ss_sp = room.data(), .ss_flags = 0, .ss_size = room.size()};
  REQUIRE(sigaltstack(&stack, nullptr) == 0);
  install([](int, siginfo_t*, void*) { _exit(driver[0x050] == 1 ? 42 : 1); }, SA_ONSTACK);
  driver.check_an_add();
  const volatile int depth = 0;
  recurse(&depth);
}

CASE(null_pointer) {
  Driver().check_an_add();
  crash();
}

CASE(raised_segv) {
  Driver().check_an_add();
  std::raise(SIGSEGV);
}

CASE(crash_in_handler) {
  Driver().check_an_add();
  install([](int, siginfo_t*, void*) { std::puts("handler"), std::fflush(stdout), crash(); });
  crash();
}

CASE(handler_raises_again) {
  Driver().check_an_add();
  install([](int, siginfo_t*, void*) { std::raise(SIGSEGV); }, SA_RESETHAND);
  crash();
}

CASE(unmapped_registers) {
  Driver driver;
  driver.check_an_add();
  munmap(const_cast<uint64_t*>(driver.registers), 4096);
  driver[0x418] = 1;
}

CASE(heap_overflow) {
  Driver().check_an_add();
  std::vector<char> bytes(8);
  const volatile size_t beyond = 8;
  static_cast<volatile char*>(bytes.data())[beyond] = 1;
}

CASE(throws) {
  Driver driver;
  try {
    driver.check_an_add();
    throw std::runtime_error("thrown");
  } catch (const std::runtime_error&) {
    driver.check_an_add();
  }
}
