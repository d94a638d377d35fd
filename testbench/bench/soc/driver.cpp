// Runs under presil, and prints the best times of a wait for the interrupt, a poll and a sleep.
// With a number of elements as its argument it drives presil's FPGA design, and else the scaler.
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

using fpga::page_bytes;

constexpr std::size_t buffer_bytes = 2 << 20;

void require(bool holds) {
  if (!holds) throw std::runtime_error("the driver has failed");
}

void* map(int file, std::size_t length) {
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  require(start != MAP_FAILED);
  return start;
}

std::string attribute(const std::string& name) { return "/sys/class/u-dma-buf/udmabuf0/" + name; }

double seconds_of(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// What a driver does to the design for one operation.
struct Steps {
  std::function<void()> start;
  std::function<void()> poll;
  std::function<void()> acknowledge;
  std::function<bool()> is_output_right;
};

Steps prepare_scaler(int uio, void* buffer, std::uint32_t physical) {
  volatile auto* registers = static_cast<std::uint32_t*>(map(uio, page_bytes));
  auto* words = static_cast<std::uint32_t*>(buffer);
  std::iota(words, words + scaler_words, 0);
  registers[source] = physical;
  registers[destination] = physical + (scaler_words * sizeof(std::uint32_t));
  registers[count] = scaler_words;
  registers[factor] = scaler_factor;
  return {[=] { registers[control] = 1; },
          [=] {
            while ((registers[status] & 1) == 0) continue;
          },
          [=] { registers[status] = 1; },
          [=] { return words[(2 * scaler_words) - 1] == (scaler_words - 1) * scaler_factor; }};
}

Steps prepare_add(int uio, void* buffer, std::uint32_t physical, std::size_t elements) {
  volatile auto* registers = static_cast<std::uint64_t*>(map(uio, page_bytes));
  volatile std::uint64_t* interrupt = &registers[fpga::stimulus::interrupt_register];
  auto* halves = static_cast<std::uint16_t*>(buffer);
  std::fill_n(halves, elements, fp16_one);
  std::fill_n(halves + elements, elements, fp16_two);
  const auto writes = writes_of(add_job(elements, physical), fpga::Interface::v2);
  return {[=] {
            for (const fpga::RegisterWrite& write : writes) {
              registers[write.offset / sizeof(std::uint64_t)] = write.value;
            }
          },
          [=] {
            while (*interrupt == 0) continue;
          },
          [=] { static_cast<void>(std::uint64_t{*interrupt}); },
          [=] { return halves[(3 * elements) - 1] == fp16_three; }};
}

// `elements` is 0 for the scaler.
void run(std::size_t elements) {
  const int uio = open("/dev/uio0", O_RDWR);
  void* buffer = map(open("/dev/udmabuf0", O_RDWR), buffer_bytes);
  std::uint32_t physical = 0;
  std::ifstream(attribute("phys_addr")) >> std::hex >> physical;
  const Steps steps = elements == 0 ? prepare_scaler(uio, buffer, physical)
                                    : prepare_add(uio, buffer, physical, elements);
  std::ofstream(attribute("sync_for_device")) << 1;

  const auto best_of = [&](const std::function<void()>& await) {
    double best = 1e9;
    for (int round = 0; round < rounds; ++round) {
      best = std::min(best, seconds_of([&] {
                        steps.start();
                        await();
                      }));
      steps.acknowledge();
      const std::uint32_t unmask = 1;
      require(write(uio, &unmask, sizeof unmask) == sizeof unmask);
      std::ofstream(attribute("sync_for_cpu")) << 1;
      require(steps.is_output_right());
    }
    return best;
  };
  std::cout << best_of([&] {
    std::uint32_t interrupts = 0;
    require(read(uio, &interrupts, sizeof interrupts) == sizeof interrupts);
  }) << ' ';
  std::cout << best_of(steps.poll) << ' ';
  std::cout << seconds_of([] { sleep(1); }) << '\n';
}

}  // namespace
}  // namespace presil::bench

int main(int argc, char** argv) { presil::bench::run(argc > 1 ? std::stoul(argv[1]) : 0); }
