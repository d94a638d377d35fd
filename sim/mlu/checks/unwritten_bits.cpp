// Follows unwritten bits through the builtins that work on single bits. Kernels pad a comparison to
// whole bytes of mask, and then use only the bits that they wrote.
#include "sim/mlu/checks/unwritten.h"

namespace presil::mlu {
namespace {

// Each bit of the result comes from the same bit of its sources.
bool keeps_bits_apart(const Builtin& builtin) {
  if (builtin.shape == Shape::copy || builtin.shape == Shape::indexed) return true;
  const Op op = builtin.op;
  return builtin.shape == Shape::map &&
         (op == Op::band || op == Op::bor || op == Op::bxor || op == Op::bnot);
}

}  // namespace

// Only the first `bits` count.
void Unwritten::to_bits(Holes& holes, std::int64_t bits) {
  Holes of_bits;
  const ResultHoles result(of_bits, 1);
  for (const Hole& hole : holes) {
    const std::uint8_t mask = origins_[hole.origin].mask;
    const Value origin = with_mask(hole.origin, 0xff);
    const std::int64_t end = std::min(8 * hole.end, bits);
    if (mask == 0xff) {
      result.add(8 * hole.begin, end, origin);
      continue;
    }
    for (std::int64_t bit = 8 * hole.begin; bit < end; ++bit) {
      if ((mask >> bit % 8 & 1) != 0) result.add(bit, bit + 1, origin);
    }
  }
  holes = std::move(of_bits);
}

void Unwritten::from_bits(Holes& holes) {
  Holes of_bytes;
  for (const Hole& hole : holes) {
    for (std::int64_t bit = hole.begin; bit < hole.end;) {
      const std::int64_t byte = bit / 8;
      const std::int64_t whole_bytes = bit % 8 == 0 ? (hole.end - bit) / 8 : 0;
      if (whole_bytes != 0) {
        of_bytes.push_back({byte, byte + whole_bytes, hole.origin});
        bit += 8 * whole_bytes;
        continue;
      }
      const std::int64_t count = std::min(hole.end, 8 * (byte + 1)) - bit;
      const auto mask = static_cast<std::uint8_t>(((1U << count) - 1) << bit % 8);
      of_bytes.push_back({byte, byte + 1, with_mask(hole.origin, mask)});
      bit += count;
    }
  }
  holes = std::move(of_bytes);
}

// Whether the access is a gather's or a scatter's mask, and the bits of its pieces are all written.
bool Unwritten::is_written_mask(const Operation& operation) {
  const Access& access = operation.accesses.front();
  if (!operation.builtin.bit_mask || access.operand != std::string_view("mask")) return false;
  Holes holes;
  find_holes(access.region, holes);
  to_bits(holes, operation.call.height);
  return holes.empty();
}

// A mask's holes become bits. Most other builtins spread one unwritten bit over its whole element.
void Unwritten::count_as_flow_does(const Operation& operation) {
  const Builtin& builtin = operation.builtin;
  if (keeps_bits_apart(builtin)) return;
  if (builtin.bit_mask) {
    to_bits(flow_.before.at(builtin.shape == Shape::search ? 0 : 1), operation.call.n);
  }
  for (Holes& holes : flow_.before) {
    for (Hole& hole : holes) hole.origin = with_mask(hole.origin, 0xff);
  }
}

}  // namespace presil::mlu
