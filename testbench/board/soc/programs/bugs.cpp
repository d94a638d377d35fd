// Drivers with one bug each.
#include <cerrno>
#include <cstring>

#include "prober.h"

namespace {

constexpr std::uint32_t output_word = 1024;

void store(volatile std::uint32_t& word, std::uint32_t value) { word = value; }

// Its last register write is the guilty line.
void start_guilty(const Scaler& scaler, std::uint32_t from, std::uint32_t to) {
  scaler.registers[Scaler::source] = from;
  scaler.registers[Scaler::destination] = to;
  scaler.registers[Scaler::count] = 64;
  GUILTY(store(scaler.registers[Scaler::control], 1));
  while ((scaler.registers[Scaler::status] & 1) == 0) {
  }
}

Buffer scaled_buffer() {
  const Scaler scaler;
  const Buffer buffer;
  buffer.words[0] = 2;
  Buffer::set("sync_for_device");
  scaler.start(buffer.physical, buffer.physical + (4 * output_word), 64);
  scaler.poll_until_done();
  return buffer;
}

std::uint32_t load(const std::uint32_t& word) {
  return *static_cast<const volatile std::uint32_t*>(&word);
}

}  // namespace

CASE(no_sync_for_device) {
  const Buffer buffer;
  buffer.words[3] = 1;
  start_guilty(Scaler(), buffer.physical, buffer.physical + page);
}

CASE(dirty_output) {
  const Buffer buffer;
  buffer.words[output_word] = 1;
  start_guilty(Scaler(), buffer.physical, buffer.physical + page);
}

CASE(cleared_output) {
  const Buffer buffer;
  std::memset(buffer.words + output_word, 0, 256);
  start_guilty(Scaler(), buffer.physical, buffer.physical + page);
}

// Of 256 bytes: that many are synced.
CASE(short_sync) {
  const Buffer buffer;
  std::memset(buffer.words, 1, 256);
  Buffer::set("sync_size", std::stoul(arguments[2]));
  Buffer::set("sync_for_device");
  start_guilty(Scaler(), buffer.physical, buffer.physical + page);
}

CASE(no_sync_for_cpu) {
  const Buffer buffer = scaled_buffer();
  REQUIRE(GUILTY(load(buffer.words[output_word])) == 0);
}

CASE(spins_on_cached_memory) {
  const Buffer buffer;
  buffer.words[999] = 1;
  Buffer::set("sync_for_device");
  Scaler().start(buffer.physical, buffer.physical + (4 * output_word), 1000);
  const auto spin = [&] {
    while (load(buffer.words[output_word + 999]) == 0) continue;
  };
  GUILTY(spin());
}

CASE(sync_in_wrong_direction) {
  const Buffer buffer = scaled_buffer();
  Buffer::set("sync_direction", 1);
  Buffer::set("sync_for_cpu");
  REQUIRE(GUILTY(load(buffer.words[output_word])) == 0);
}

CASE(sync_of_wrong_range) {
  const Buffer buffer = scaled_buffer();
  Buffer::set("sync_size", page);
  Buffer::set("sync_for_cpu");
  REQUIRE(GUILTY(load(buffer.words[output_word])) == 0);
}

CASE(virtual_address) {
  const Buffer buffer(O_SYNC);
  start_guilty(Scaler(), buffer.physical, reinterpret_cast<std::uintptr_t>(buffer.words));
}

CASE(dma_past_the_end) {
  const Buffer buffer(O_SYNC);
  start_guilty(Scaler(), buffer.physical, buffer.physical + Buffer::bytes - 128);
}

CASE(dma_to_nowhere) {
  const Buffer buffer(O_SYNC);
  start_guilty(Scaler(), 0, buffer.physical);
}

CASE(error_response) {
  const Scaler scaler;
  GUILTY(store(scaler.registers[9], 1));
}

CASE(unaligned_access) {
  const Prober prober;
  using Unaligned [[gnu::aligned(1)]] = std::uint32_t;
  const auto* bytes = reinterpret_cast<volatile char*>(prober.registers);
  GUILTY(*reinterpret_cast<const volatile Unaligned*>(bytes + 0x102) + 0);
}

CASE(access_beside_a_device) {
  const Registers registers = map(open_node("/dev/mem"), 3 * page, 0xB000'0000);
  GUILTY(store(registers[page / 2], 1));
}

CASE(maps_absent_memory) {
  const int memory = open_node("/dev/mem");
  REQUIRE(GUILTY(mmap(nullptr, page, PROT_READ, MAP_SHARED, memory, 0x4000'0000)) == MAP_FAILED);
}

CASE(opens_absent_node) { REQUIRE(open("/dev/uio7", O_RDWR) == -1 && errno == ENOENT); }

CASE(waits_for_idle_device) { (void)GUILTY(Scaler().wait()); }

CASE(polls_idle_device) { GUILTY(Scaler().poll_until_done()); }

CASE(never_unmasks) {
  const Prober prober;
  prober.registers[Prober::countdown] = 10;
  (void)prober.wait();
  prober.registers[Prober::countdown] = 10;
  (void)GUILTY(prober.wait());
}

CASE(never_clears) {
  const Prober prober;
  prober.registers[Prober::countdown] = 10;
  for (int i = 0; i < 4; ++i) {
    (void)prober.wait();
    GUILTY(prober.unmask());
  }
}
