// Access modes of descriptors and mappings, and waits on a node.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <string_view>

#include "driver.h"

namespace {

sigjmp_buf after_fault;

template <typename Access>
bool faults(Access access) {
  std::signal(SIGSEGV, [](int) { siglongjmp(after_fault, 1); });
  if (sigsetjmp(after_fault, 1) != 0) return true;
  access();
  return false;
}

bool store_faults(volatile void* place) {
  return faults([&] { *static_cast<volatile uint64_t*>(place) = 0; });
}

bool load_faults(volatile void* place) {
  return faults([&] { return uint64_t{*static_cast<volatile uint64_t*>(place)}; });
}

void* map_memory(int open_mode, int protection, int flags) {
  return mmap(nullptr, 4096, protection, flags, open(memory_node, open_mode), memory_offset);
}

}  // namespace

CASE(read_only_mappings) {
  auto* registers = static_cast<uint64_t*>(
      mmap(nullptr, 4096, PROT_READ, MAP_SHARED, open(driver_node, O_RDONLY), register_offset));
  REQUIRE(!load_faults(registers + 0x418 / 8) && store_faults(registers + 0x418 / 8));
  for (const int flags : {MAP_SHARED, MAP_PRIVATE}) {
    void* buffer = map_memory(O_RDONLY, PROT_READ, flags);
    REQUIRE(!load_faults(buffer) && store_faults(buffer));
    REQUIRE(mprotect(buffer, 4096, read_write) == -1 && errno == EACCES);
    munmap(buffer, 4096);
  }
}

CASE(mprotect_on_a_result) {
  Driver driver;
  const Block out = driver.result(3 * 2048);
  char* middle = out.data + 4096;
  REQUIRE(mprotect(middle, 4096, PROT_NONE) == 0);
  driver.invalidate(out);
  REQUIRE(load_faults(middle) && out.at(0, 4096).holds(three) && out.at(8192, 4096).holds(three));
  REQUIRE(mprotect(middle, 4096, PROT_READ) == 0 && out.holds(three) && store_faults(middle));
  REQUIRE(mprotect(middle, 4096, read_write) == 0 && !store_faults(middle));
  Driver::free(out);
}

CASE(mapping_over_a_buffer) {
  Driver driver;
  const Block first = driver.result(4096);
  const Block second = driver.adopt(
      mmap(first.data, 4096, read_write, MAP_SHARED | MAP_FIXED, driver.memory, memory_offset),
      4096);
  REQUIRE(second.data == first.data && second.address != first.address);
  second.fill(one);
  driver.flush(second);
  REQUIRE(driver.device_sees(second, one) && driver.device_sees(first.at(4096, 4096), three));

  REQUIRE(mmap(first.data, 8192, read_write, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
          first.data);
  first.fill(two);
  driver.check_an_add();
  REQUIRE(first.holds(two) && mprotect(first.data, 8192, PROT_READ) == 0 &&
          store_faults(first.data));
  REQUIRE(munmap(first.data, 8192) == 0);
}

CASE(writable_mapping_of_a_read_only_node) {
  REQUIRE(GUILTY(map_memory(O_RDONLY, read_write, MAP_SHARED)) == MAP_FAILED && errno == EACCES);
}

CASE(mapping_of_a_write_only_node) {
  REQUIRE(GUILTY(map_memory(O_WRONLY, PROT_WRITE, MAP_SHARED)) == MAP_FAILED && errno == EACCES);
}

CASE(private_mapping) {
  REQUIRE(GUILTY(map_memory(O_RDWR, read_write, MAP_PRIVATE)) == MAP_FAILED && errno == EINVAL);
}

// The argument names the call.
CASE(waits_on_a_node) {
  const Driver driver;
  const std::string_view call = arguments[2];
  uint32_t count = 0;
  pollfd descriptor{driver.driver, POLLIN};
  fd_set set{};
  FD_SET(driver.driver, &set);
  epoll_event event{.events = EPOLLIN};
  if (call == "read") REQUIRE(GUILTY(read(driver.driver, &count, 4)) != 0);
  if (call == "poll") GUILTY(poll(&descriptor, 1, 100));
  if (call == "select") GUILTY(select(driver.driver + 1, &set, nullptr, nullptr, nullptr));
  if (call == "epoll") GUILTY(epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, driver.driver, &event));
}
