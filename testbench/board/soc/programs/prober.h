// The registers of designs/prober.sv.
#pragma once

#include "board.h"

struct Burst {
  enum Kind : std::uint8_t { fixed, incrementing, wrapping };

  std::uint32_t address = 0;
  std::uint32_t beats = 1;
  std::uint32_t log2_bytes = 4;
  std::uint32_t kind = incrementing;
  std::uint32_t id = 0;
  std::uint32_t fault = 0;
};

struct Prober : Uio {
  enum : std::uint8_t {
    command,  // reads as busy
    address,
    length,
    size,
    kind,
    id,
    fault,
    seen_id,
    countdown,  // to the interrupt; a write also clears that
    reads,      // of itself
    rom,
    tag,
    tied_pin,
    data = 0x40,     // 16 beats of 16 bytes
    strobes = 0x80,  // of each beat
  };
  enum Command : std::uint8_t { read_burst = 1, write_burst = 2 };

  explicit Prober(int flags = 0) : Uio(1, flags) {}

  void run(Command what, const Burst& burst) const {
    registers[address] = burst.address;
    registers[length] = burst.beats - 1;
    registers[size] = burst.log2_bytes;
    registers[kind] = burst.kind;
    registers[id] = burst.id;
    registers[fault] = burst.fault;
    registers[command] = what;
    while (registers[command] != 0) {
    }
  }

  Registers lite = map(file, page, page);
};
