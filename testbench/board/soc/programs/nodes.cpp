// Correct drivers, through each interface of UIO, u-dma-buf and /dev/mem.
#include <dirent.h>
#include <glob.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <functional>
#include <set>
#include <thread>

#include "prober.h"

namespace {

constexpr std::uint32_t words = 5000;
constexpr std::uint32_t output_word = 0x8001;

void fill(std::uint32_t* input) {
  for (std::uint32_t i = 0; i < words; ++i) input[i] = i + 1;
}

void require_scaled(const std::uint32_t* input) {
  for (std::uint32_t i = 0; i < words; ++i) REQUIRE(input[output_word + i] == 5 * (i + 1));
}

void start(const Scaler& scaler, std::uint32_t physical) {
  scaler.start(physical, physical + (4 * output_word), words);
}

// Three operations, each of which `await` waits for.
void scale_with(const std::function<void(const Scaler&)>& await, int flags = 0) {
  const Scaler scaler(flags);
  const Buffer buffer;
  for (std::uint32_t round = 1; round <= 3; ++round) {
    fill(buffer.words);
    buffer.words[output_word + words - 1] = 0;
    Buffer::set("sync_for_device");
    start(scaler, buffer.physical);
    await(scaler);
    REQUIRE(scaler.wait() == round);
    scaler.registers[Scaler::status] = 1;
    scaler.unmask();
    Buffer::set("sync_for_cpu");
    require_scaled(buffer.words);
  }
  REQUIRE(first_line("/sys/class/uio/uio0/event") == "3");
}

}  // namespace

CASE(waits_with_read) {
  scale_with([](const Scaler&) {});
}

CASE(waits_with_poll) {
  scale_with([](const Scaler& scaler) {
    pollfd wanted{scaler.file, POLLIN | POLLOUT, 0};
    REQUIRE(poll(&wanted, 1, 0) == 0);
    REQUIRE(poll(&wanted, 1, 1000) == 1 && wanted.revents == POLLIN);
  });
}

CASE(waits_with_select) {
  scale_with([](const Scaler& scaler) {
    fd_set files;
    FD_ZERO(&files);
    FD_SET(scaler.file, &files);
    REQUIRE(select(scaler.file + 1, &files, nullptr, nullptr, nullptr) == 1);
  });
}

CASE(waits_with_epoll) {
  scale_with([](const Scaler& scaler) {
    const int set = epoll_create1(0);
    epoll_event event{EPOLLIN, {.u32 = 42}};
    REQUIRE(epoll_ctl(set, EPOLL_CTL_ADD, scaler.file, &event) == 0);
    event = {};
    REQUIRE(epoll_wait(set, &event, 1, -1) == 1 && event.data.u32 == 42);
    close(set);
  });
}

CASE(waits_with_a_sleep) {
  const auto await = [](const Scaler& scaler) {
    std::uint32_t count = 0;
    REQUIRE(read(scaler.file, &count, sizeof count) == -1 && errno == EAGAIN);
    usleep(1000);
  };
  scale_with(await, O_NONBLOCK);
}

CASE(waits_in_a_thread) {
  const Prober prober;
  std::thread waiter([&] { REQUIRE(prober.wait() == 1); });
  usleep(50'000);
  prober.registers[Prober::countdown] = 1000;
  waiter.join();
}

// While the line is masked, a pulse is remembered, and a level that was cleared is not.
CASE(interrupts_while_masked) {
  const Prober prober;
  prober.registers[Prober::countdown] = 10;
  REQUIRE(prober.wait() == 1);
  for (const std::uint32_t fault : {0, 5}) {
    prober.registers[Prober::fault] = fault;
    prober.registers[Prober::countdown] = 50;
    usleep(10);
    prober.registers[Prober::countdown] = 0;
    prober.unmask();
    pollfd wanted{prober.file, POLLIN, 0};
    REQUIRE(poll(&wanted, 1, 0) == (fault == 0 ? 0 : 1));
    const std::uint32_t mask = 0;
    REQUIRE(write(prober.file, &mask, sizeof mask) == sizeof mask);
  }
}

CASE(times_out_in_simulated_time) {
  const Prober prober;
  prober.registers[Prober::countdown] = 250'000;  // 2.5 ms
  pollfd wanted{prober.file, POLLIN, 0};
  REQUIRE(poll(&wanted, 1, 2) == 0);
  REQUIRE(poll(&wanted, 1, 1) == 1);
}

CASE(sleeps_for_a_minute) {
  const Prober prober;
  std::this_thread::sleep_for(std::chrono::minutes(1));
}

CASE(spins_on_memory) {
  const Scaler scaler;
  const Buffer buffer(O_SYNC);
  fill(buffer.words);
  start(scaler, buffer.physical);
  const volatile std::uint32_t& last = buffer.words[output_word + words - 1];
  while (last == 0) {
  }
  require_scaled(buffer.words);
}

CASE(syncs_with_ioctls) {
  const Scaler scaler;
  const Buffer buffer;
  std::uint64_t value = 0;
  REQUIRE(ioctl(buffer.file, 0x80085502, &value) == 0 && value == Buffer::bytes);
  REQUIRE(ioctl(buffer.file, 0x80085503, &value) == 0 && value == buffer.physical);
  fill(buffer.words);
  value = 1;
  REQUIRE(ioctl(buffer.file, 0x40085506, &value) == 0);
  REQUIRE(first_line(Buffer::path_of("sync_owner")) == "1");
  start(scaler, buffer.physical);
  scaler.poll_until_done();
  value = (std::uint64_t{0x2'0000} << 32) | 0x5000 | (2 << 2) | 1;  // offset, size, direction
  REQUIRE(ioctl(buffer.file, 0x40085505, &value) == 0);
  require_scaled(buffer.words);
}

CASE(fills_a_buffer_often) {
  const Buffer buffer;
  const int zeros = open("/dev/zero", O_RDONLY);
  for (int round = 0; round < 100; ++round) {
    for (std::size_t i = 0; i < Buffer::bytes / 4; i += 64) buffer.words[i] = round;
    Buffer::set("sync_for_device");
    REQUIRE(read(zeros, buffer.words, 5000) == 5000 && buffer.words[0] == 0);
    REQUIRE(std::atomic_ref(buffer.words[8192]).fetch_add(1) == static_cast<std::uint32_t>(round));
    Buffer::set("sync_for_device");
  }
}

CASE(through_dev_mem) {
  const int memory = open_node("/dev/mem", O_SYNC);
  std::uint32_t* reserved = map(memory, page, 0x7000'0000);
  const Registers registers = map(memory, page, 0xA000'0000);
  reserved[0] = 6;
  registers[Scaler::source] = 0x7000'0000;
  registers[Scaler::destination] = 0x7000'0004;
  registers[Scaler::count] = 1;
  registers[Scaler::factor] = 7;
  registers[Scaler::control] = 1;
  while (registers[Scaler::status] != 1) {
  }
  REQUIRE(reserved[1] == 42);
}

CASE(through_uio_maps) {
  const Scaler scaler;
  REQUIRE(reinterpret_cast<std::uintptr_t>(scaler.registers) <= INT32_MAX);
  const std::uint32_t physical =
      std::stoul(first_line("/sys/class/uio/uio0/maps/map1/addr"), nullptr, 0);
  std::uint32_t* reserved = map(scaler.file, page, page);
  reserved[0] = 6;
  scaler.start(physical, physical + 4, 1);
  scaler.poll_until_done();
  REQUIRE(reserved[1] == 30);
}

CASE(maps_again_and_again) {
  for (std::uint32_t i = 0; i < 2000; ++i) {
    const Uio uio(1);
    REQUIRE(uio.registers[Prober::reads] == i);
    REQUIRE(munmap(const_cast<std::uint32_t*>(uio.registers), page) == 0);
    close(uio.file);
  }
}

CASE(shares_with_a_child) {
  const Scaler scaler;
  const Buffer buffer(O_SYNC);
  if (fork() == 0) {
    fill(buffer.words);
    start(scaler, buffer.physical);
    _exit(0);
  }
  REQUIRE(wait(nullptr) > 0);
  REQUIRE(scaler.wait() == 1);
  require_scaled(buffer.words);
}

CASE(maps_at_the_physical_address) {
  constexpr std::uintptr_t address = 0xA0000000;
  auto* const wanted = reinterpret_cast<std::uint32_t*>(address);
  const auto map_there = [&] {
    return mmap(wanted, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, open_node("/dev/mem"), address);
  };
  REQUIRE(map_there() == wanted);
  const auto* const elsewhere = static_cast<volatile std::uint32_t*>(map_there());
  REQUIRE(elsewhere != wanted && elsewhere != MAP_FAILED);
  constexpr int factor = 5;
  static_cast<volatile std::uint32_t*>(wanted)[factor] = 77;
  REQUIRE(elsewhere[factor] == 77);
}

CASE(finds_devices_in_sysfs) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("/sys/class/uio")) {
    names.insert(first_line(entry.path() / "name"));
  }
  REQUIRE(names == (std::set<std::string>{"prober", "scaler"}));
  glob_t found{};
  REQUIRE(glob("/sys/class/uio/uio*/maps/map*", 0, nullptr, &found) == 0 && found.gl_pathc == 4);
  globfree(&found);
  REQUIRE(first_line("/sys/class/uio/uio1/maps/map1/addr") == "0x00000000b0001000");
  REQUIRE(first_line("/sys/class/uio/uio0/maps/map0/size") == "0x0000000000010000");
  REQUIRE(first_line("/sys/class/udmabuf/udmabuf0/size") == "1048576");
  close(open_node("/dev/uio1"));
}

CASE(finds_a_device_by_its_address) {
  namespace fs = std::filesystem;
  const fs::path device = "/sys/devices/platform/axi/a0000000.scaler";
  REQUIRE(fs::canonical("/sys/class/uio/uio0/device") == device);
  REQUIRE(fs::read_symlink("/sys/class/uio/uio0/device").filename() == device.filename());
  REQUIRE(fs::exists("/sys/bus/platform/devices/a0000000.scaler/uio/uio0/name"));
  REQUIRE(first_line("/sys/class/uio/uio1/device/of_node/name") == std::string("prober") + '\0');
  close(open_node("/dev/uio0"));
}

CASE(finds_nodes_in_dev) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator("/dev")) {
    names.insert(entry.path().filename());
  }
  for (const char* name : {"null", "mem", "uio0", "udmabuf0"}) REQUIRE(names.contains(name));
  glob_t found{};
  REQUIRE(glob("/dev/uio*", 0, nullptr, &found) == 0 && found.gl_pathc == 2);
  const std::string second = found.gl_pathv[1];
  globfree(&found);
  REQUIRE(std::filesystem::canonical(second) == "/dev/uio1");

  // As libuio does.
  const std::string number = first_line("/sys/class/uio/uio1/dev");
  dirent** entries = nullptr;
  std::string paths;
  for (int i = scandir("/dev", &entries, nullptr, alphasort) - 1; i >= 0; --i) {
    const std::string path = std::string("/dev/") + entries[i]->d_name;
    struct stat status{};
    REQUIRE(lstat(path.c_str(), &status) == 0);
    const std::string its_number =
        std::to_string(major(status.st_rdev)) + ":" + std::to_string(minor(status.st_rdev));
    if (S_ISCHR(status.st_mode) && its_number == number) paths += path;
  }
  REQUIRE(paths == "/dev/uio1");
  close(open_node(paths.c_str()));
}

CASE(gets_the_kernels_errors) {
  const Scaler scaler;
  std::uint64_t wide = 0;
  REQUIRE(read(scaler.file, &wide, sizeof wide) == -1 && errno == EINVAL);
  REQUIRE(write(scaler.file, &wide, 1) == -1 && errno == EINVAL);
  REQUIRE(ioctl(scaler.file, 1, nullptr) == -1 && errno == ENOTTY);
}
