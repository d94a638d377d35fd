// Reset values, read-back, strobes, and the offsets that hold nothing writable.
#include <set>

#include "sim/board/control/checks.h"

namespace presil::fpga::control {
namespace {

constexpr std::uint32_t scale_offset = offset_of("SCALE_PARAMETER");
constexpr std::uint32_t status_offset = offset_of("HARDWARE_STATUS");

// Those that give back what was written.
std::vector<Register> stored_registers(Interface interface) {
  std::vector<Register> stored;
  for (const Register& entry : rtl_registers) {
    const bool is_stored = entry.access == Access::read_write || entry.access == Access::command;
    if (is_stored && entry.is_on(interface)) stored.push_back(entry);
  }
  return stored;
}

// Leaves out a command's lowest byte, which would start its engine.
void store(Bench& bench, const Register& target, std::uint64_t value, std::uint8_t strobes = 0xFF) {
  if (target.access == Access::command) strobes &= 0xFE;
  bench.write({target.offset, value}, {.byte_enables = strobes});
}

// Each register gets a value of its own, and then the opposite one. The order turns round, so that
// it does not matter which of two registers a write to the other damages.
void write_and_read_all(Bench& bench) {
  std::vector<std::pair<Register, std::uint64_t>> values;
  for (const Register& entry : stored_registers(bench.interface())) {
    values.emplace_back(entry, bench.random());
  }
  for (int pass = 0; pass < 2; ++pass) {
    for (auto& [entry, value] : values) {
      store(bench, entry, value);
      value = ~value;
    }
    bench.check_all_registers();
    std::ranges::reverse(values);
  }
  bench.coverage.hit("registers", "each bit read back both ways");
}

// Those that differ from a register's in one address bit. The driver's other engines are left
// alone, since a design may have them.
std::set<std::uint32_t> empty_offsets(Interface interface) {
  std::set<std::uint32_t> offsets;
  for (const Register& entry : rtl_registers) {
    if (!entry.is_on(interface)) continue;
    for (std::uint32_t bit = register_bytes; bit < register_page_bytes; bit *= 2) {
      const std::uint32_t offset = entry.offset ^ bit;
      if (find_register(interface, offset) == nullptr && find_unmodelled(offset) == nullptr) {
        offsets.insert(offset);
      }
    }
  }
  return offsets;
}

// No access but a read of INTERRUPT may clear it, and none but a write of the scale restart that.
void leave_interrupt_unread(Bench& bench, Engine engine) {
  const Job job = bench.draw_job(engine, 1, 16);
  bench.program(job);
  bench.command(job);
  bench.wait_for(Phase::ended);
}

void write_narrow(Bench& bench, const Register& target) {
  const std::uint32_t bytes = 1U << (bench.random() % 3);
  const std::uint32_t first_byte = bench.random() % register_bytes / bytes * bytes;
  if (target.access == Access::command && first_byte == 0) return;
  const std::uint64_t value = bench.random() >> (64 - 8 * bytes);
  bench.write({target.offset + first_byte, value, bytes});
  bench.coverage.hit("registers", "narrow writes");
}

}  // namespace

void scramble_registers(Bench& bench, Block block) {
  for (const Register& entry : stored_registers(bench.interface())) {
    if (entry.block == block) store(bench, entry, bench.random());
  }
}

void check_power_on(Bench& bench) {
  bench.expect_reset_state();
  bench.check_all_registers();
  bench.coverage.hit("registers", "reset values at power-on");
  write_and_read_all(bench);
}

void check_read_back(Bench& bench) {
  for (const Engine engine : {Engine::bypass, Engine::ew_add}) {
    leave_interrupt_unread(bench, engine);
    for (const Register& entry : stored_registers(bench.interface())) {
      store(bench, entry, bench.random());
      bench.check_register(entry.offset);
    }
    for (int twice = 0; twice < 2; ++twice) {
      bench.check_register(status_offset);
      bench.check_register(scale_offset);
    }
    bench.write({scale_offset, bench.random()});
    bench.finish();
  }
  bench.coverage.hit("registers", "accesses with an interrupt unread");
  write_and_read_all(bench);
}

void check_strobes(Bench& bench) {
  for (const Register& entry : stored_registers(bench.interface())) {
    // Each byte that is left out differs from what the register holds.
    const auto write_and_read = [&](std::uint8_t strobes) {
      store(bench, entry, ~bench.written(entry.offset), strobes);
      bench.check_register(entry.offset);
    };
    for (unsigned byte = 0; byte < register_bytes; ++byte) write_and_read(1U << byte);
    write_and_read(0x55U << (bench.random() % 2));
    write_and_read(static_cast<std::uint8_t>(bench.random()));
    write_and_read(0);
    write_narrow(bench, entry);
  }
  bench.check_all_registers();
  for (const char* bin : {"each byte strobe alone", "strobes with gaps", "no strobe"}) {
    bench.coverage.hit("registers", bin);
  }

  // A command starts with its lowest byte, and any byte restarts the scale.
  for (const Engine engine : {Engine::bypass, Engine::ew_add}) {
    const Job job = bench.draw_job(engine, 1, 16);
    bench.program(job);
    bench.write(writes_of(job, bench.interface()).back(), {.byte_enables = 0xFE});
    bench.command(job, {.byte_enables = 0x01});
    bench.finish();
    const auto one_byte = static_cast<std::uint8_t>(1U << (bench.random() % register_bytes));
    bench.write({scale_offset, bench.random()}, {.byte_enables = one_byte});
    bench.check_register(scale_offset);
  }
}

void check_other_offsets(Bench& bench) {
  const auto write_read_only = [&] {
    const std::uint64_t value = bench.random();
    for (const std::uint32_t offset : {offset_of("INTERRUPT"), status_offset}) {
      bench.write({offset, value}, {.may_be_refused = true});
      bench.write({offset, ~value}, {.may_be_refused = true});
    }
  };
  leave_interrupt_unread(bench, bench.any_engine());
  for (const Block block : {Block::shared, Block::bypass, Block::ew_add}) {
    scramble_registers(bench, block);
  }
  for (const std::uint32_t offset : empty_offsets(bench.interface())) {
    bench.write({offset, bench.random()}, {.may_be_refused = true});
    bench.check_register(offset);
  }
  write_read_only();
  bench.check_all_registers();
  write_read_only();
  bench.finish();
  bench.coverage.hit("registers", "offsets with no register");
  bench.coverage.hit("registers", "writes to read-only registers");
}

}  // namespace presil::fpga::control
