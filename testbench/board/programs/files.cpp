// The ways to open and map the device.
#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>
#include <functional>
#include <vector>

#include "driver.h"

extern "C" int __open_2(const char* path, int flags);
extern "C" int __open64_2(const char* path, int flags);
extern "C" int __openat_2(int folder, const char* path, int flags);

namespace {

bool is_register_page(void* page) {
  if (page == MAP_FAILED) return false;
  auto* registers = static_cast<volatile uint64_t*>(page);
  registers[0x418 / 8] = 0x1234;
  registers[0x400 / 8 + 1] = 0;
  return registers[0x418 / 8] == 0x1234 && registers[0x050 / 8] == 1 && munmap(page, 4096) == 0;
}

void* map_registers(int fd, void* at = nullptr, int flags = MAP_SHARED) {
  return mmap(at, 4096, read_write, flags, fd, register_offset);
}

}  // namespace

CASE(every_open) {
  const int dev = open("/dev", O_RDONLY | O_DIRECTORY);
  const std::vector<std::function<long()>> ways{
      [] { return open(driver_node, O_RDWR | O_SYNC | O_CLOEXEC); },
      [] { return open64(driver_node, O_RDWR); },
      [] { return __open_2(driver_node, O_RDWR); },
      [] { return __open64_2(driver_node, O_RDWR); },
      [] { return openat(AT_FDCWD, driver_node, O_RDWR); },
      [&] { return openat64(dev, "fpgadrv0", O_RDWR); },
      [&] { return __openat_2(dev, "./fpgadrv0", O_RDWR); },
      [] { return open("//dev/../dev//fpgadrv0", O_RDWR); },
      [] { return fileno(std::fopen(driver_node, "r+")); },
      [] { return fileno(fopen64(driver_node, "r+e")); },
      [] { return syscall(SYS_open, driver_node, O_RDWR); },
      [] { return syscall(SYS_openat, AT_FDCWD, driver_node, O_RDWR); },
      [] { return dup(open(driver_node, O_RDWR)); },
      [] { return fcntl(open(driver_node, O_RDWR), F_DUPFD, 500); },
      [] { return chdir("/dev") == 0 ? open("fpgadrv0", O_RDWR) : -1; }};
  for (const auto& way : ways) REQUIRE(is_register_page(map_registers(static_cast<int>(way()))));
}

CASE(every_mmap) {
  const int fd = open(driver_node, O_RDWR);
  REQUIRE(is_register_page(mmap64(nullptr, 4096, read_write, MAP_SHARED, fd, register_offset)));
  REQUIRE(is_register_page(mmap(nullptr, 0x420, read_write, MAP_SHARED, fd, register_offset)));
  REQUIRE(is_register_page(map_registers(fd, nullptr, MAP_SHARED | MAP_POPULATE | MAP_LOCKED)));
  REQUIRE(is_register_page(reinterpret_cast<void*>(
      syscall(SYS_mmap, nullptr, 4096, read_write, MAP_SHARED, fd, register_offset))));

  void* place = mmap(nullptr, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(map_registers(fd, place, MAP_SHARED | MAP_FIXED_NOREPLACE) == MAP_FAILED &&
          errno == EEXIST);
  REQUIRE(map_registers(fd, place, MAP_SHARED | MAP_FIXED) == place && is_register_page(place));

  Driver driver;
  const Block x = driver.adopt(
      mmap(place, 8192, read_write, MAP_SHARED | MAP_FIXED, driver.memory, memory_offset), 8192);
  REQUIRE(x.data == place);
  x.fill(one);
  driver.flush(x);
  driver.add(x, x, x, 4096);
  driver.invalidate(x);
  REQUIRE(x.holds(two));
  REQUIRE(mremap(x.data, 8192, 16384, MREMAP_MAYMOVE) == MAP_FAILED);
  Driver::free(x.at(4096, 4096));
  REQUIRE(driver.device_sees(x.at(0, 4096), two));
  Driver::free(x.at(0, 4096));
}

CASE(nodes_look_like_devices) {
  struct stat status{};
  REQUIRE(access(driver_node, R_OK | W_OK) == 0);
  REQUIRE(stat(memory_node, &status) == 0 && S_ISCHR(status.st_mode));
  REQUIRE(open("/dev/fpgadrv1", O_RDWR) == -1 && errno == ENOENT);
  REQUIRE(open("/tmp/no such folder/fpgadrv0", O_RDWR) == -1 && errno == ENOENT);
  const int fd = open(driver_node, O_RDWR);
  REQUIRE(isatty(fd) == 0 && write(fd, "x", 1) == -1);

  // What a program calls if it was built before glibc 2.33.
  using OldStat = int(int version, const char* path, struct stat* status);
  using OldFstat = int(int version, int fd, struct stat* status);
  auto* old_stat = reinterpret_cast<OldStat*>(dlsym(RTLD_DEFAULT, "__xstat"));
  auto* old_fstat = reinterpret_cast<OldFstat*>(dlsym(RTLD_DEFAULT, "__fxstat64"));
  const std::vector<std::function<long()>> ways{
      [&] { return fstat(fd, &status); }, [&] { return fstatat(fd, "", &status, AT_EMPTY_PATH); },
      [&] { return syscall(SYS_fstat, fd, &status); },
      [&] { return old_stat(1, driver_node, &status); }, [&] { return old_fstat(1, fd, &status); }};
  for (const auto& way : ways) {
    status = {};
    REQUIRE(way() == 0 && S_ISCHR(status.st_mode));
  }
}

CASE(reused_descriptor_is_an_ordinary_file) {
  const int fd = open(driver_node, O_RDWR);
  close(fd);
  FILE* file = std::tmpfile();
  REQUIRE(fileno(file) == fd && write(fd, "plain", 5) == 5);
  REQUIRE(std::memcmp(mmap(nullptr, 5, PROT_READ, MAP_SHARED, fd, 0), "plain", 5) == 0);
}

CASE(close_and_reopen) {
  Driver first;
  const Block out = first.result(64);
  first[0x418] = 48;
  munmap(const_cast<uint64_t*>(first.registers), 4096);
  closefrom(3);
  Driver second;
  REQUIRE(second[0x418] == 48);
  second.invalidate(out);
  REQUIRE(out.holds(three));
  Driver::free(out);
}

CASE(memory_runs_out_and_comes_back) {
  const Driver driver;
  REQUIRE(driver.allocate(size_t{1} << 62).data == nullptr && errno == ENOMEM);
  REQUIRE(driver.allocate(0).data == nullptr && errno == EINVAL);
  for (int round = 0; round < 3; ++round) {
    const Block all = driver.allocate(4 << 20);
    REQUIRE(all.data != nullptr);
    REQUIRE(driver.allocate(1).data == nullptr && errno == ENOMEM);
    Driver::free(all);
  }
}

CASE(bad_ioctl_argument) {
  const Driver driver;
  Driver::free(driver.allocate(1));
  REQUIRE(ioctl(driver.memory, driver.kd ? 0x4010470D : 0x4010460D, nullptr) == -1 &&
          errno == EFAULT);
}

CASE(unknown_ioctl) {
  const Driver driver;
  REQUIRE(GUILTY(ioctl(driver.memory, 0x40104677, nullptr)) == -1 && errno == ENOTTY);
}

CASE(never_opens_the_device) {
  struct sigaction action{};
  sigaction(SIGSEGV, nullptr, &action);
  REQUIRE(action.sa_handler == SIG_DFL);
  FILE* maps = std::fopen("/proc/self/maps", "r");
  for (std::array<char, 1024> line{}; std::fgets(line.data(), line.size(), maps) != nullptr;) {
    REQUIRE(std::strstr(line.data(), "systemc") == nullptr);
  }
}

CASE(one_add) { Driver().check_an_add(); }

// The argument is a folder for the links.
CASE(links_to_nodes) {
  REQUIRE(chdir(arguments[2]) == 0);
  REQUIRE(symlink(driver_node, "direct") == 0 && symlink("direct", "indirect") == 0);
  REQUIRE(symlink("/dev", "folder") == 0 && symlink("loop", "loop") == 0);
  for (const char* path : {"direct", "indirect", "folder/fpgadrv0"}) {
    struct stat status{};
    REQUIRE(stat(path, &status) == 0 && S_ISCHR(status.st_mode));
    REQUIRE(is_register_page(map_registers(open(path, O_RDWR))));
    REQUIRE(is_register_page(map_registers(open(path, O_RDWR | O_CREAT, 0600))));
  }
  struct stat status{};
  REQUIRE(lstat("direct", &status) == 0 && S_ISLNK(status.st_mode));
  REQUIRE(open("direct", O_RDWR | O_NOFOLLOW) == -1 && errno == ELOOP);
  REQUIRE(open("loop", O_RDWR) == -1 && errno == ELOOP);
}
