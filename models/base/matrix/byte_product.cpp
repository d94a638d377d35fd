// Each call packs the filters anew, a slab at a time, so that nothing has to know when they change.
// A slab consists of panels, and one panel times a few rows is a tile, whose sums stay in
// registers.
#include "models/base/matrix/byte_product.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/base/matrix/byte_product.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "models/base/simd/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace presil::matrix::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A lane holds one sum, or a quad of four 8-bit elements.
using Ints = hn::ScalableTag<std::int32_t>;
using Int = hn::Vec<Ints>;

constexpr std::size_t lanes = hn::MaxLanes(Ints());
constexpr std::size_t quad_elements = 4;
constexpr std::size_t vector_elements = lanes * quad_elements;
constexpr std::size_t quads_in_chunk = chunk_elements / quad_elements;
constexpr std::size_t panel_vectors = lanes == 16 ? 4 : 2;
constexpr std::size_t panel_filters = panel_vectors * lanes;
constexpr std::size_t slab_bytes = 256 << 10;
constexpr std::size_t max_slab_filters = 512;
constexpr std::size_t max_tile_rows = 6;
constexpr std::size_t block_sums = max_tile_rows * max_slab_filters;
constexpr std::size_t max_rows_without_packing = 2;

constexpr std::size_t divide_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit;
}

// These two add the four products of a lane to its sum.
struct Vnni {
  static constexpr std::size_t tile_rows = max_tile_rows;

  // Highway has no such operation.
  static HWY_INLINE Int dot(Int sum, Int inputs, Int weights) {
#if HWY_TARGET == HWY_AVX3
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(inputs.raw), "v"(weights.raw));
#else
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sum.raw) : "x"(inputs.raw), "x"(weights.raw));
#endif
    return sum;
  }
};

// It multiplies in 16 bits, since the older instruction for bytes saturates.
struct Widening {
  static constexpr std::size_t tile_rows = 4;

  static HWY_INLINE Int dot(Int sum, Int inputs, Int weights) {
    const hn::ScalableTag<std::int16_t> shorts;
    const hn::ScalableTag<std::uint16_t> words;
    const auto even_inputs = hn::BitCast(shorts, inputs) & hn::Set(shorts, 0xFF);
    const auto odd_inputs = hn::BitCast(shorts, hn::ShiftRight<8>(hn::BitCast(words, inputs)));
    const auto even_weights = hn::ShiftRight<8>(hn::ShiftLeft<8>(hn::BitCast(shorts, weights)));
    const auto odd_weights = hn::ShiftRight<8>(hn::BitCast(shorts, weights));
    Int other = hn::Zero(Ints());
    sum = hn::ReorderWidenMulAccumulate(Ints(), even_inputs, even_weights, sum, other);
    sum = hn::ReorderWidenMulAccumulate(Ints(), odd_inputs, odd_weights, sum, other);
    return hn::RearrangeToOddPlusEven(sum, other);
  }
};

HWY_INLINE Int offsets() {
  return hn::BitCast(Ints(), hn::Set(hn::ScalableTag<std::uint8_t>(), input_offset));
}

// A vector whose 128-bit blocks come from address_of(first), address_of(first + 1) and so on.
template <typename Tag, typename AddressOf>
HWY_INLINE hn::Vec<Tag> load_chunks(Tag tag, const AddressOf& address_of, std::size_t first = 0) {
  constexpr std::size_t chunks = hn::MaxLanes(Tag()) / quads_in_chunk;
  if constexpr (chunks == 1) {
    return hn::LoadU(tag, reinterpret_cast<const std::int32_t*>(address_of(first)));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_chunks(half, address_of, first + chunks / 2),
                       load_chunks(half, address_of, first));
  }
}

// One chunk of each lane's filter. Vector i gets their quads i.
template <typename AddressOf>
HWY_INLINE std::array<Int, quads_in_chunk> transposed_chunks(const AddressOf& address_of) {
  const hn::ScalableTag<std::int64_t> pairs;
  std::array<Int, quads_in_chunk> rows;
#pragma unroll
  for (std::size_t i = 0; i < quads_in_chunk; ++i) {
    rows[i] = load_chunks(
        Ints(), [&](std::size_t block) { return address_of(block * quads_in_chunk + i); });
  }
  const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(Ints(), rows[0], rows[1]));
  const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(Ints(), rows[2], rows[3]));
  const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(Ints(), rows[0], rows[1]));
  const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(Ints(), rows[2], rows[3]));
  return {hn::BitCast(Ints(), hn::InterleaveLower(pairs, low01, low23)),
          hn::BitCast(Ints(), hn::InterleaveUpper(pairs, low01, low23)),
          hn::BitCast(Ints(), hn::InterleaveLower(pairs, high01, high23)),
          hn::BitCast(Ints(), hn::InterleaveUpper(pairs, high01, high23))};
}

// Packs one vector's filters into a column of a panel, whose lines are `step` lanes apart. Line 0
// has the sums to start from, which undo the inputs' offset. Line 1 + i has the filters' quads i.
template <typename Host>
HWY_NOINLINE void pack_column(const ByteProduct& product, std::size_t first_filter,
                              std::int32_t* column, std::size_t step) {
  std::array<const std::int8_t*, lanes> filters;
  for (std::size_t i = 0; i < lanes; ++i) {
    filters[i] = product.filters[std::min(first_filter + i, product.filters.size() - 1)];
  }
  std::array<Int, quads_in_chunk> excess;
  excess.fill(hn::Zero(Ints()));
  std::int32_t* line = column + step;
  const auto append = [&](const auto& address_of) HWY_ATTR __attribute__((always_inline)) {
    const std::array<Int, quads_in_chunk> quads = transposed_chunks(address_of);
#pragma unroll
    for (std::size_t i = 0; i < quads_in_chunk; ++i, line += step) {
      hn::Store(quads[i], Ints(), line);
      excess[i] = Host::dot(excess[i], offsets(), quads[i]);
    }
  };
  const std::size_t chunk_step = product.chunk_step;
  const std::size_t end = product.depth / chunk_elements * chunk_step;
  for (std::size_t at = 0; at != end; at += chunk_step) {
    append([&](std::size_t lane) { return filters[lane] + at; });
  }
  if (const std::size_t rest = product.depth % chunk_elements; rest != 0) {
    std::array<std::array<std::int8_t, chunk_elements>, lanes> last{};
    for (std::size_t i = 0; i < lanes; ++i) std::memcpy(last[i].data(), filters[i] + end, rest);
    append([&](std::size_t lane) { return last[lane].data(); });
  }
  hn::Store(hn::Neg(excess[0] + excess[1] + excess[2] + excess[3]), Ints(), column);
}

struct Tile {
  const std::uint8_t* inputs;
  std::size_t row_step;
  std::size_t quads;
  const std::int32_t* panel;
  std::int32_t* sums;
  std::size_t pitch;
  // Each quad prefetches so many bytes of the next slab's filters, from that address on.
  std::size_t prefetch_step;
  std::uintptr_t prefetch;
};

template <typename Host, std::size_t rows, std::size_t vectors>
HWY_NOINLINE void multiply_tile(const Tile& given) {
  const Tile tile = given;
  std::array<std::array<Int, vectors>, rows> sums;
  const auto load_line = [&](std::size_t line) HWY_ATTR __attribute__((always_inline)) {
    std::array<Int, vectors> loaded;
#pragma unroll
    for (std::size_t j = 0; j < vectors; ++j) {
      loaded[j] = hn::Load(Ints(), tile.panel + (line * vectors + j) * lanes);
    }
    return loaded;
  };
#pragma unroll
  for (std::size_t i = 0; i < rows; ++i) sums[i] = load_line(0);
  for (std::size_t quad = 0; quad < tile.quads; ++quad) {
    const std::array<Int, vectors> weights = load_line(1 + quad);
    __builtin_prefetch(reinterpret_cast<const void*>(tile.prefetch + quad * tile.prefetch_step), 0,
                       2);
#pragma unroll
    for (std::size_t i = 0; i < rows; ++i) {
      std::int32_t inputs = 0;
      std::memcpy(&inputs, tile.inputs + i * tile.row_step + quad * quad_elements, sizeof inputs);
#pragma unroll
      for (std::size_t j = 0; j < vectors; ++j) {
        sums[i][j] = Host::dot(sums[i][j], hn::Set(Ints(), inputs), weights[j]);
      }
    }
  }
#pragma unroll
  for (std::size_t i = 0; i < rows; ++i) {
#pragma unroll
    for (std::size_t j = 0; j < vectors; ++j) {
      hn::Store(sums[i][j], Ints(), tile.sums + i * tile.pitch + j * lanes);
    }
  }
}

template <typename Host>
void multiply_any_tile(const Tile& tile, std::size_t rows, std::size_t vectors) {
  static constexpr auto functions = []<std::size_t... i>(std::index_sequence<i...>) {
    return std::array{&multiply_tile<Host, i / panel_vectors + 1, i % panel_vectors + 1>...};
  }(std::make_index_sequence<Host::tile_rows * panel_vectors>());
  functions[(rows - 1) * panel_vectors + vectors - 1](tile);
}

template <typename Host>
void multiply_packed(const ByteProduct& product, Scratch& scratch,
                     const std::function<void(const Sums&)>& take) {
  const std::size_t lines = 1 + divide_up(product.depth, chunk_elements) * quads_in_chunk;
  const std::size_t panels_that_fit = slab_bytes / (lines * panel_filters * quad_elements);
  const std::size_t slab_filters =
      std::clamp(panels_that_fit * panel_filters, panel_filters, max_slab_filters);
  auto* const slab = scratch.take<std::int32_t>(lines * slab_filters);
  alignas(Scratch::line_bytes) std::array<std::int32_t, block_sums> sums;

  for (std::size_t first = 0; first < product.filters.size(); first += slab_filters) {
    const std::size_t filters = std::min(slab_filters, product.filters.size() - first);
    const std::size_t pitch = divide_up(filters, lanes) * lanes;
    const auto width_of = [&](std::size_t panel) { return std::min(panel_filters, pitch - panel); };
    for (std::size_t panel = 0; panel < pitch; panel += panel_filters) {
      for (std::size_t column = 0; column < width_of(panel); column += lanes) {
        pack_column<Host>(product, first + panel + column, slab + panel * lines + column,
                          width_of(panel));
      }
    }
    // A guess, which holds where the filters lie one after the other.
    const bool is_last = first + filters == product.filters.size();
    auto prefetch =
        reinterpret_cast<std::uintptr_t>(product.filters[is_last ? first : first + filters]);
    const std::size_t tiles = divide_up(product.rows, Host::tile_rows);
    const std::size_t prefetch_step =
        is_last ? 0
                : std::min(Scratch::line_bytes, divide_up(panel_filters * quad_elements, tiles));
    const std::size_t block_rows = block_sums / pitch / Host::tile_rows * Host::tile_rows;
    for (std::size_t top = 0; top < product.rows; top += block_rows) {
      const std::size_t rows = std::min(block_rows, product.rows - top);
      for (std::size_t panel = 0; panel < pitch; panel += panel_filters) {
        for (std::size_t row = 0; row < rows; row += Host::tile_rows) {
          const Tile tile{.inputs = product.inputs + (top + row) * product.row_step,
                          .row_step = product.row_step,
                          .quads = divide_up(product.depth, quad_elements),
                          .panel = slab + panel * lines,
                          .sums = sums.data() + row * pitch + panel,
                          .pitch = pitch,
                          .prefetch_step = prefetch_step,
                          .prefetch = prefetch};
          prefetch += tile.quads * prefetch_step;
          multiply_any_tile<Host>(tile, std::min(Host::tile_rows, rows - row),
                                  width_of(panel) / lanes);
        }
      }
      take({top, rows, first, filters, sums.data(), pitch});
    }
  }
}

template <typename Host, bool is_dense>
HWY_INLINE std::int32_t multiply_row(const ByteProduct& product, const std::uint8_t* inputs,
                                     const std::int8_t* filter) {
  const std::size_t chunk_step = is_dense ? chunk_elements : product.chunk_step;
  Int sum = hn::Zero(Ints());
  Int excess = hn::Zero(Ints());
  for (std::size_t at = 0; at < product.depth; at += vector_elements) {
    const Int weights =
        is_dense ? hn::LoadU(Ints(), reinterpret_cast<const std::int32_t*>(filter))
                 : load_chunks(Ints(), [&](std::size_t i) { return filter + i * chunk_step; });
    const Int row = hn::LoadU(Ints(), reinterpret_cast<const std::int32_t*>(inputs + at));
    sum = Host::dot(sum, row, weights);
    excess = Host::dot(excess, offsets(), weights);
    filter += vector_elements / chunk_elements * chunk_step;
  }
  return hn::GetLane(hn::SumOfLanes(Ints(), sum - excess));
}

// The depth must be whole vectors.
template <typename Host, bool is_dense>
void multiply_in_place(const ByteProduct& product, const std::function<void(const Sums&)>& take) {
  std::array<std::int32_t, max_rows_without_packing * max_slab_filters> sums{};
  for (std::size_t first = 0; first < product.filters.size(); first += max_slab_filters) {
    const std::size_t filters = std::min(max_slab_filters, product.filters.size() - first);
    for (std::size_t i = 0; i < filters; ++i) {
      for (std::size_t row = 0; row < product.rows; ++row) {
        sums[row * max_slab_filters + i] = multiply_row<Host, is_dense>(
            product, product.inputs + row * product.row_step, product.filters[first + i]);
      }
    }
    take({0, product.rows, first, filters, sums.data(), max_slab_filters});
  }
}

template <typename Host>
void multiply_on(const ByteProduct& product, Scratch& scratch,
                 const std::function<void(const Sums&)>& take) {
  if (product.rows > max_rows_without_packing || product.depth % vector_elements != 0) {
    multiply_packed<Host>(product, scratch, take);
  } else if (product.chunk_step == chunk_elements) {
    multiply_in_place<Host, true>(product, take);
  } else {
    multiply_in_place<Host, false>(product, take);
  }
}

void multiply_bytes(const ByteProduct& product, Scratch& scratch,
                    const std::function<void(const Sums&)>& take) {
  if constexpr (HWY_TARGET != HWY_SSSE3) {
    const bool has_vnni = HWY_TARGET == HWY_AVX3 ? __builtin_cpu_supports("avx512vnni")
                                                 : __builtin_cpu_supports("avxvnni");
    if (has_vnni && may_use_vnni()) return multiply_on<Vnni>(product, scratch, take);
  }
  multiply_on<Widening>(product, scratch, take);
}

}  // namespace presil::matrix::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

namespace presil::matrix {
PRESIL_SIMD_EXPORT(multiply_bytes)
}  // namespace presil::matrix

#if HWY_ONCE
namespace presil::matrix {

bool& may_use_vnni() {
  static bool allowed = true;
  return allowed;
}

void multiply(const ByteProduct& product, Scratch& scratch,
              const std::function<void(const Sums&)>& take) {
  PRESIL_SIMD_DISPATCH(multiply_bytes)(product, scratch, take);
}

}  // namespace presil::matrix
#endif
