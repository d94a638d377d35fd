// What a core does for each shape of builtin: it refuses impossible arguments, announces the bytes
// that it will touch, does the work at once, and records the cost.
#pragma once

#include "models/mlu/core/vector_engine.h"

namespace presil::mlu {

Machine::Bound bind(const Builtin& builtin, Generation generation);

// Copies, in copy.cpp.
void execute_copy(Core& core, const Machine::Bound& bound, Arguments& call);
// Gathers, scatters and repeats, there too.
void execute_indexed(Core& core, const Machine::Bound& bound, Arguments& call);

// In reduce.cpp.
void execute_reduce(Core& core, const Machine::Bound& bound, Arguments& call);
void execute_pack(Core& core, const Machine::Bound& bound, Arguments& call);
void execute_pool(Core& core, const Machine::Bound& bound, Arguments& call);

// In arrange.cpp.
void execute_transpose(Core& core, const Machine::Bound& bound, Arguments& call);
void execute_arrange(Core& core, const Machine::Bound& bound, Arguments& call);
void execute_lookup(Core& core, const Machine::Bound& bound, Arguments& call);
void execute_compare_to_bits(Core& core, const Machine::Bound& bound, Arguments& call);

// In tensor.cpp.
void execute_tensor(Core& core, const Machine::Bound& bound, Arguments& call);

// What takes two passes goes in pieces that stay in the host's first cache.
inline constexpr Arguments::Word piece_bytes = 8192;

// Throws FinalFinding, naming the argument.
[[noreturn]] void refuse(const Builtin& builtin, const char* argument, std::int64_t value,
                         std::string_view rule);

// Operands of the vector unit.
inline Access reads(const char* operand, Arguments::Word begin, Arguments::Word bytes,
                    Arguments::Word element) {
  return {operand, {begin, bytes}, false, Space::nram, element, true};
}
inline Access writes(const char* operand, Arguments::Word begin, Arguments::Word bytes,
                     Arguments::Word element) {
  return {operand, {begin, bytes}, true, Space::nram, element, true};
}

inline void require(bool holds, const Builtin& builtin, const char* argument, Arguments::Word value,
                    std::string_view rule) {
  if (!holds) [[unlikely]]
    refuse(builtin, argument, value, rule);
}

// Of a pool or a convolution.
inline void require_window(const Builtin& builtin, const auto& x) {
  require(x.kh > 0 && x.kh <= x.height, builtin, "the window's height", x.kh,
          "it must be from 1 to the input's height");
  require(x.kw > 0 && x.kw <= x.width, builtin, "the window's width", x.kw,
          "it must be from 1 to the input's width");
  require(x.stride_w > 0, builtin, "the stride across", x.stride_w, "it must be positive");
  require(x.stride_h > 0, builtin, "the stride down", x.stride_h, "it must be positive");
}

// False if there is nothing to do: the memory core has no vector unit.
inline bool has_work(const Core& core, const Builtin& builtin, Arguments::Word n,
                     const char* argument = "the count") {
  if (core.is_memory_core()) return false;
  require(n >= 0, builtin, argument, n, "it cannot be negative");
  if (n == 0) core.announce_empty(builtin, argument);
  return n != 0;
}

// True if another engine has done the builtin's work, which is then recorded.
inline bool taken_over(Core& core, const Machine::Bound& bound, const Arguments& call) {
  VectorEngine* const engine = core.machine().vector_engine;
  if (engine == nullptr) [[likely]]
    return false;
  const std::optional<std::uint64_t> cycles = engine->run(core, bound, call);
  if (cycles) core.record({.busy = core.costs().cycles(*cycles), .kind = Step::Kind::ordered});
  return cycles.has_value();
}

inline void record_vector(Core& core, Arguments::Word bytes, std::uint64_t passes = 1) {
  core.record({.busy = core.costs().vector(bytes, passes), .kind = Step::Kind::ordered});
}

}  // namespace presil::mlu
