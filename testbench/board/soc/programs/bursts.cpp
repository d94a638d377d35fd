// Bursts of each kind, held against the formulas of the AXI specification's section A3.4.
#include <algorithm>
#include <random>
#include <vector>

#include "prober.h"

namespace {

constexpr std::uint32_t lanes = 16;

struct Beat {
  std::uint32_t first;  // the addresses of its bytes
  std::uint32_t last;
};

std::vector<Beat> beats_of(const Burst& burst) {
  const std::uint32_t bytes = 1U << burst.log2_bytes;
  const std::uint32_t span = bytes * burst.beats;
  const std::uint32_t wrap_boundary = burst.address / span * span;
  std::vector<Beat> beats;
  std::uint32_t address = burst.address;
  for (std::uint32_t i = 0; i < burst.beats; ++i) {
    const std::uint32_t aligned = address / bytes * bytes;
    beats.push_back({address, aligned + bytes - 1});
    if (burst.kind != Burst::fixed) address = aligned + bytes;
    if (burst.kind == Burst::wrapping && address == wrap_boundary + span) address = wrap_boundary;
  }
  return beats;
}

Burst random_burst(std::mt19937& random, std::uint32_t base) {
  const auto below = [&](std::uint32_t limit) {
    return static_cast<std::uint32_t>(random() % limit);
  };
  Burst burst{.address = base + below(2048),
              .beats = 1 + below(16),
              .log2_bytes = below(5),
              .kind = below(3),
              .id = below(16)};
  if (burst.kind == Burst::wrapping) {
    burst.beats = 2U << below(4);
    burst.address -= burst.address % (1U << burst.log2_bytes);
  }
  return burst;
}

std::uint8_t byte_of_beat(const Prober& prober, std::uint32_t beat, std::uint32_t lane) {
  return prober.registers[Prober::data + ((beat * lanes + lane) / 4)] >> (lane % 4 * 8);
}

std::uint32_t number(int index) { return std::stoul(arguments[index], nullptr, 0); }

}  // namespace

CASE(random_bursts) {
  const Prober prober;
  const Buffer buffer(O_SYNC);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<std::uint8_t> expected(page);
  std::ranges::generate(expected, std::ref(random));
  auto* memory = reinterpret_cast<std::uint8_t*>(buffer.words);
  std::ranges::copy(expected, memory);

  for (int round = 0; round < 300; ++round) {
    const Burst burst = random_burst(random, buffer.physical);
    const std::vector<Beat> beats = beats_of(burst);
    const bool writes = round % 2 == 0;
    if (!writes) prober.run(Prober::read_burst, burst);
    for (std::uint32_t i = 0; i < burst.beats; ++i) {
      std::uint32_t strobes = 0;
      for (std::uint32_t address = beats[i].first; address <= beats[i].last; ++address) {
        std::uint8_t& byte = expected[address - buffer.physical];
        const std::uint8_t on_bus = byte_of_beat(prober, i, address % lanes);
        REQUIRE(writes || on_bus == byte);
        if (!writes || random() % 4 == 0) continue;
        strobes |= 1U << (address % lanes);
        byte = on_bus;
      }
      prober.registers[Prober::strobes + i] = strobes;
    }
    if (writes) prober.run(Prober::write_burst, burst);
    REQUIRE(prober.registers[Prober::seen_id] == burst.id);
    REQUIRE(std::equal(expected.begin(), expected.end(), memory));
  }
}

// COMMAND OFFSET BEATS LOG2_BYTES KIND FAULT STROBES, many times over.
CASE(burst) {
  const Prober prober;
  const Buffer buffer(O_SYNC);
  for (int i = 0; i < 16; ++i) prober.registers[Prober::strobes + i] = number(8);
  for (int i = 0; i < 50; ++i) {
    prober.run(static_cast<Prober::Command>(number(2)),
               {buffer.physical + number(3), number(4), number(5), number(6), 0, number(7)});
  }
}

// OFFSET
CASE(lite_read) {
  const Prober prober;
  REQUIRE(GUILTY(prober.lite[number(2) / 4]) == 0xB000'1000 + number(2));
}

CASE(design_features) {
  const Prober prober;
  REQUIRE(prober.registers[Prober::rom] == 0xC0FFEE42);
  REQUIRE(prober.registers[Prober::tag] == 77);
  REQUIRE(prober.registers[Prober::tied_pin] == 1);
  // No access is dropped or repeated.
  for (std::uint32_t i = 0; i < 1000; ++i) REQUIRE(prober.registers[Prober::reads] == i);
}
