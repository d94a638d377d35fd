// How the matrix unit carries unwritten bytes. A written zero decides a product of integers, which
// is how kernels pad; a float's junk might be a NaN.
#include <cstring>
#include <optional>

#include "models/mlu/isa/convolution.h"
#include "sim/mlu/checks/flow.h"

namespace presil::mlu {
namespace {

using Word = Arguments::Word;
using Source = std::optional<Shadow::Value>;

struct Factor {
  Factor(const Access& access, const Holes& holes, Word size)
      : region(access.region), size(size), origins(region.bytes * region.segments() / size) {
    for (const Hole& hole : holes) {
      std::fill(&origins[hole.begin / size], &origins[(hole.end - 1) / size] + 1, hole.origin);
    }
  }

  [[nodiscard]] bool is_written_zero(Word element) const {
    std::uint32_t bits = 0;
    region.for_part(element * size, (element + 1) * size,
                    [&](Word begin, Word bytes) { std::memcpy(&bits, as(begin), bytes); });
    return bits == 0 && !origins[element];
  }

  Region region;
  Word size;
  std::vector<Source> origins;
};

}  // namespace

void Flow::carry_tensor(const Operation& operation) {
  const Builtin& builtin = operation.builtin;
  if (builtin.op == Op::reshape_filter) {
    after[1] = before[0];
    return;
  }
  const Convolution x(builtin, operation.call);
  const Word size = size_of(builtin.result);
  const Factor input(operation.accesses[0], before[0], size_of(builtin.type));
  const Factor filters(operation.accesses[1], before[1], size_of(builtin.family->filter));
  const Factor addend(operation.accesses[2], before[2], size);
  const Factor last_addend(operation.accesses[3], before[3], size);
  const bool masks = !is_real(builtin.type);

  // Of a filter or a window, the elements that are holes; without masking, one is enough.
  const auto holes_of = [&](const auto& is_hole) {
    std::vector<Word> found;
    for (Word k = 0; k < x.depth() && (masks || found.empty()); ++k) {
      if (is_hole(k)) found.push_back(k);
    }
    return found;
  };
  std::vector<std::vector<Word>> filter_holes(x.outputs);
  for (Word c = 0; c < x.outputs && !before[1].empty(); ++c) {
    filter_holes[c] = holes_of([&](Word k) { return filters.origins[c * x.depth() + k]; });
  }
  for (Word pixel = 0; pixel < x.pixels(); ++pixel) {
    const std::vector<Word> window_holes =
        before[0].empty() ? std::vector<Word>()
                          : holes_of([&](Word k) { return input.origins[x.input_of(pixel, k)]; });
    const auto origin_of = [&](Word c) -> Source {
      for (const Word k : window_holes) {
        if (masks && filters.is_written_zero(c * x.depth() + k)) continue;
        return input.origins[x.input_of(pixel, k)];
      }
      for (const Word k : filter_holes[c]) {
        if (masks && input.is_written_zero(x.input_of(pixel, k))) continue;
        return filters.origins[c * x.depth() + k];
      }
      const Word element = pixel * x.outputs + c;
      if (!before[3].empty() && last_addend.origins[element]) return last_addend.origins[element];
      if (before[2].empty()) return std::nullopt;
      return addend.origins[element % addend.origins.size()];
    };
    for (Word c = 0; c < x.outputs; ++c) {
      const Word element = pixel * x.outputs + c;
      if (const Source origin = origin_of(c))
        ResultHoles(after[4], size).add(element, element + 1, *origin);
    }
  }
}

}  // namespace presil::mlu
