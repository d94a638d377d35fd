// summer_driver STYLE: runs six jobs on designs/summer.sv, and waits for them in that style. It
// prints how many results are wrong, but always ends well: presil has to find the bugs.
#include "summer.h"

#include <cstdio>

#include "board.h"

namespace {

constexpr std::uint32_t jobs = 6;
constexpr std::uint32_t words = 40;
constexpr std::uint32_t slot_words = 1024;

class Driver {
 public:
  explicit Driver(const std::string& style)
      : buffer_(style == "uncached" || style == "spin" || style == "queued" ? O_SYNC : 0),
        is_in_place_(style == "in_place") {}

  void start(std::uint32_t job) {
    for (std::uint32_t i = 0; i < words; ++i) buffer_.words[input_of(job) + i] = job + i + 1;
    if (!is_in_place_) buffer_.words[output_of(job) + words - 1] = 0;
    Buffer::set("sync_for_device");
    device.registers[summer::source] = buffer_.physical + (4 * input_of(job));
    device.registers[summer::destination] = buffer_.physical + (4 * output_of(job));
    device.registers[summer::count] = words;
    wrong += device.registers[summer::count] != words ? 1 : 0;
    device.registers[summer::control] = 1;
  }

  void await_interrupt() const {
    (void)device.wait();
    device.registers[summer::finished] = 1;
    device.unmask();
  }

  void spin(std::uint32_t job) const {
    const volatile std::uint32_t& last = buffer_.words[output_of(job) + words - 1];
    while (last == 0) continue;
    usleep(10);
  }

  void check(std::uint32_t job) {
    Buffer::set("sync_for_cpu");
    std::uint32_t sum = 0;
    for (std::uint32_t i = 0; i < words; ++i) {
      sum += job + i + 1;
      wrong += buffer_.words[output_of(job) + i] != sum ? 1 : 0;
    }
    wrong += device.registers[summer::sums] != sum ? 1 : 0;
    (void)+device.registers[summer::cycles];
  }

  Uio device{0};
  int wrong = 0;

 private:
  // Two jobs' buffers, in turn.
  static std::uint32_t input_of(std::uint32_t job) { return job % 2 * 2 * slot_words; }
  [[nodiscard]] std::uint32_t output_of(std::uint32_t job) const {
    return input_of(job) + (is_in_place_ ? 0 : slot_words);
  }

  Buffer buffer_;
  bool is_in_place_;
};

void run_queued(Driver& driver) {
  driver.start(0);
  for (std::uint32_t job = 0; job < jobs; ++job) {
    if (job + 1 < jobs) driver.start(job + 1);
    // Neither the count nor the interrupt comes at a fixed point of the program.
    while (driver.device.registers[summer::finished] <= job) continue;
    driver.check(job);
  }
}

// Three jobs, and then their sums in a row.
void run_and_drain(Driver& driver) {
  for (std::uint32_t job = 0; job < 3; ++job) {
    driver.start(job);
    while (driver.device.registers[summer::finished] <= job) continue;
    Buffer::set("sync_for_cpu");
  }
  for (std::uint32_t job = 0; job < 3; ++job) {
    const std::uint32_t sum = (words * (words + 1) / 2) + (job * words);
    driver.wrong += driver.device.registers[summer::sums] != sum ? 1 : 0;
    (void)+driver.device.registers[summer::finished];
  }
}

void wait_in_style(Driver& driver, const std::string& style, std::uint32_t job) {
  const Registers registers = driver.device.registers;
  if (style == "poll") {
    while ((registers[summer::control] & 1) == 0) continue;
  } else if (style == "sleep") {
    usleep(200);
  } else if (style == "poll_and_clear") {
    while ((registers[summer::control] & 1) == 0) continue;
    registers[summer::finished] = 1;
  } else if (style == "spin") {
    driver.spin(job);
  } else if (style == "peek") {
    const std::uint32_t early = registers[summer::control];
    driver.await_interrupt();
    if (early == 0) driver.wrong += registers[summer::control] != 1 ? 1 : 0;
  } else {
    driver.await_interrupt();
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string style = argv[1];
  Driver driver(style);
  const bool uses_interrupts =
      !style.starts_with("poll") && style != "spin" && style != "queued" && style != "drain";
  driver.device.registers[summer::interrupt_enable] = uses_interrupts ? 1 : 0;
  if (style == "queued") {
    run_queued(driver);
  } else if (style == "drain") {
    run_and_drain(driver);
  } else {
    for (std::uint32_t job = 0; job < jobs; ++job) {
      driver.start(job);
      wait_in_style(driver, style, job);
      driver.check(job);
    }
  }
  std::printf("%d wrong\n", driver.wrong);
}
