// Runs under presil, and prints the best times of a wait for the interrupt, a poll and a sleep.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <numeric>
#include <stdexcept>

#include "testbench/bench/soc/work.h"

namespace presil::bench {
namespace {

constexpr std::uint32_t bytes = scaler_words * sizeof(std::uint32_t);

void require(bool holds) {
  if (!holds) throw std::runtime_error("the driver has failed");
}

std::uint32_t* map(int file, std::size_t length) {
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  require(start != MAP_FAILED);
  return static_cast<std::uint32_t*>(start);
}

std::string attribute(const std::string& name) { return "/sys/class/u-dma-buf/udmabuf0/" + name; }

double seconds_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void run() {
  const int uio = open("/dev/uio0", O_RDWR);
  volatile std::uint32_t* registers = map(uio, sizeof(std::uint32_t) * (factor + 1));
  std::uint32_t* words = map(open("/dev/udmabuf0", O_RDWR), std::size_t{2} * bytes);
  std::uint32_t physical = 0;
  std::ifstream(attribute("phys_addr")) >> std::hex >> physical;
  std::iota(words, words + scaler_words, 0);
  std::ofstream(attribute("sync_for_device")) << 1;
  registers[source] = physical;
  registers[destination] = physical + bytes;
  registers[count] = scaler_words;
  registers[factor] = scaler_factor;

  const auto best_of = [&](const std::function<void()>& await) {
    double best = 1e9;
    for (int round = 0; round < scaler_rounds; ++round) {
      registers[control] = 1;
      best = std::min(best, seconds_of(await));
      registers[status] = 1;
      const std::uint32_t unmask = 1;
      require(write(uio, &unmask, sizeof unmask) == sizeof unmask);
      std::ofstream(attribute("sync_for_cpu")) << 1;
      require(words[(2 * scaler_words) - 1] == (scaler_words - 1) * scaler_factor);
    }
    return best;
  };
  std::cout << best_of([&] {
    std::uint32_t interrupts = 0;
    require(read(uio, &interrupts, sizeof interrupts) == sizeof interrupts);
  }) << ' ';
  std::cout << best_of([&] {
    while ((registers[status] & 1) == 0) continue;
  }) << ' ';
  std::cout << seconds_of([] { sleep(1); }) << '\n';
}

}  // namespace
}  // namespace presil::bench

int main() { presil::bench::run(); }
