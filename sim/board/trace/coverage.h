// Functional coverage: which kinds of operation a run has had. Each bin that its board and engine
// can reach is a row of the report's "coverage", named "GROUP: BIN".
#pragma once

#include <array>
#include <map>
#include <string_view>

#include "models/fpga/core.h"
#include "models/fpga/params.h"
#include "sim/session/reporter.h"

namespace presil::fpga {

class Coverage {
 public:
  Coverage(const Params& params, Reporter& reporter);

  void on_start(const Operation& operation, MemoryPort& memory);
  // `output` is null after a bus error.
  void on_finish(const Operation& operation, const std::byte* output);

  // A bin's name, in pieces. Like a group's, each is a constant, and so known by its address.
  using Words = std::array<std::string_view, 5>;

 private:
  using Key = std::array<const char*, 6>;

  Reporter::Counter& declare(std::string_view group, const Words& bin);
  void hit(std::string_view group, const Words& bin) { ++declare(group, bin); }
  void note_layer(const Layer& layer);
  void note_shape(const Operation& operation);
  void note_alignment(std::string_view side, const Operand& operand);
  void note_values(std::string_view side, const Operand& operand, Type type,
                   const std::byte* bytes);

  Reporter& reporter_;
  Interface interface_;
  std::uint64_t beat_bytes_;
  std::uint64_t burst_bytes_;
  std::map<Key, Reporter::Counter*> bins_;
};

}  // namespace presil::fpga
