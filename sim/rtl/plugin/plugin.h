// The interface between presil and a Verilated design in a shared library.
#pragma once

#include <cstddef>
#include <cstdint>

namespace presil::rtl {

// Takes the text of a VCD file.
struct WaveSink {
  void* self = nullptr;
  void (*write)(void* self, const char* text, std::size_t size) = nullptr;
};

// What each design but a vector unit has besides. Its pins are an array of 64-bit words, as
// sim/rtl/ports/pins.h lays them out.
struct OwnPorts {
  const char* pins;  // PinList::text()
  // In the place of Plugin::cycle, for clocks of several frequencies. It drives the inputs, and
  // then gives each clock the level that its word has, at that time. With `samples`, it fills in
  // the outputs as they are just before that. Returns as Plugin::cycle does.
  const char* (*edge)(void* design, std::uint64_t* pins, std::uint64_t time_ps, bool samples);
  // Moves its time on with no clock edge.
  void (*skip)(void* design, std::uint64_t cycles);
  // Hands over all of its state but the time. Null if it has state that this cannot show.
  void (*save_state)(void* design, WaveSink sink);
};

struct Plugin {
  static constexpr std::uint32_t with_own_ports = 1;  // in the place of bus_bits
  static constexpr std::uint32_t current_version = 6;
  static constexpr const char* symbol = "presil_rtl_plugin";

  std::uint32_t version;
  std::uint32_t bus_bits;  // 0 for a vector unit
  // The design's parameters, each -1 if it lacks that one.
  std::int32_t burst_beats;
  std::int32_t bursts_in_flight;
  std::int32_t int8;

  // Each explicit x gets a value drawn from the seed. So does each flop, if it `starts_random`.
  void* (*create)(std::uint64_t seed, std::uint64_t period_ps, bool starts_random);
  void (*destroy)(void* design);

  // One clock cycle: drives the inputs, fills in the outputs as they settle, then raises the clock.
  // `pins` are VectorPins, or the words of OwnPorts.
  // Returns null, or why the design has stopped: an assertion, $fatal, $stop or $finish.
  const char* (*cycle)(void* design, void* pins);

  // Runs the final blocks. Returns as cycle does.
  const char* (*finish)(void* design);

  // Flushes the files that the design writes, waves among them.
  void (*flush)();

  // Writes Verilator's coverage file. Null unless the design was built for coverage.
  void (*write_coverage)(void* design, const char* path);

  // Names the sink for waves, and turns off the design's own $dumpvars. Call it before the first
  // cycle. This and the next two are null in a design that was built without waves.
  void (*watch)(void* design, WaveSink sink);
  // Starts a file: its declarations, and every value. `scopes` is empty for all, or has a line with
  // the depth and the name of each, as for $dumpvars.
  void (*begin_waves)(void* design, const char* scopes);
  // While it is on, the sink has each cycle's changes by the time that cycle() returns.
  void (*trace)(void* design, bool on);

  std::int32_t mlu200;        // a vector unit's parameter, or -1
  const OwnPorts* own_ports;  // null for a vector unit

  [[nodiscard]] bool is_vector_unit() const { return bus_bits == 0; }
  [[nodiscard]] bool can_trace() const { return watch != nullptr; }
};

}  // namespace presil::rtl
