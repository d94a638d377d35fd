#include "sim/board/checks/unwritten.h"

#include <bit>
#include <cstring>

namespace presil::fpga {
namespace {

// Data can equal a short run of the pattern by chance; these bounds make that negligible.
constexpr std::uint64_t certain_bytes = 8;
constexpr std::uint64_t certain_bytes_at_end = 4;
constexpr std::uint64_t elements_that_show_numbers = 256;

// Four 16-bit words, each a NaN as fp16 and as the upper half of an fp32. They differ between
// buffers, so that a copy of one's padding counts as written in another.
std::uint64_t pattern_for(std::uint64_t number) {
  return (number * 0x9E37'79B9'7F4A'7C15 & 0x803E'803E'803E'803E) | 0x7F81'7F81'7F81'7F81;
}

template <typename T>
T load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

bool is_nan(const std::byte* element, std::uint32_t bytes) {
  return bytes == 2 ? (load<std::uint16_t>(element) & 0x7FFF) > 0x7C00
                    : (load<std::uint32_t>(element) & 0x7FFF'FFFF) > 0x7F80'0000;
}

}  // namespace

Unwritten::Unwritten(Buffer& buffer)
    : device_(buffer.device_view()),
      pattern_(pattern_for(buffer.allocation().number)),
      unknown_(interval_of(buffer.asked())) {
  for (std::byte* view : {buffer.cpu_view(), buffer.device_view()}) {
    std::fill_n(reinterpret_cast<std::uint64_t*>(view), buffer.all().size() / 8, pattern_);
  }
}

Range Unwritten::next_run(Range within, std::uint32_t element_bytes) const {
  constexpr std::uint64_t block_bytes = 256;
  const auto* pattern = reinterpret_cast<const std::byte*>(&pattern_);
  const auto matches = [&](std::uint64_t at) {
    return at + element_bytes <= within.end && device_[at] == pattern[at % 8] &&
           std::equal(device_ + at, device_ + at + element_bytes, pattern + at % 8);
  };
  // Has any 16-bit word of these bytes the pattern's value? Both ends are multiples of 16.
  const auto has_match = [&](std::uint64_t at, std::uint64_t bytes) {
    using Words = std::uint16_t __attribute__((vector_size(16)));
    using Quads = std::uint64_t __attribute__((vector_size(16)));
    const auto expected = std::bit_cast<Words>(Quads{pattern_, pattern_});
    Words hits{};
    for (std::uint64_t i = 0; i < bytes; i += sizeof(Words)) {
      hits |= load<Words>(device_ + at + i) == expected;
    }
    return __builtin_reduce_or(hits) != 0;
  };
  for (std::uint64_t at = (within.begin + element_bytes - 1) & -std::uint64_t{element_bytes};
       at < within.end;) {
    if (at % block_bytes == 0 && at + block_bytes <= within.end && !has_match(at, block_bytes)) {
      at += block_bytes;
    } else if (at % 16 == 0 && !has_match(at, 16)) {
      at += 16;
    } else if (matches(at)) {
      Range run{at, at};
      while (run.begin > within.begin && matches(run.begin - element_bytes))
        run.begin -= element_bytes;
      while (matches(run.end)) run.end += element_bytes;
      return run;
    } else {
      at += element_bytes;
    }
  }
  return {};
}

std::optional<Range> Unwritten::first_in(const Strided& rows, std::uint32_t element_bytes,
                                         std::uint32_t row_alignment) {
  const std::uint64_t origin = rows.extent.begin;
  const std::uint64_t unit = std::uint64_t{row_alignment} * element_bytes;
  // Padding is the end of a unit whose first element is data. Data beside it may match by chance.
  const auto is_padding = [&](Range run) {
    if (unit == 0) return false;
    const Range from_origin{run.begin - origin, run.end - origin};
    const std::uint64_t unit_end = round_up(from_origin.begin + 1, unit);
    const bool reaches_end = from_origin.end >= unit_end || run.end == rows.extent.end;
    const std::uint64_t slack = element_bytes == 1 ? certain_bytes_at_end : element_bytes + 1;
    return from_origin.begin % unit != 0 && reaches_end && from_origin.end < unit_end + slack;
  };
  std::optional<Range> certain;
  std::optional<Range> doubtful;
  std::uint64_t matching_elements = 0;
  for (const Interval& part : unknown_& interval_of(rows.extent)) {
    rows.for_each(range_of(part), [&](Range row) {
      for (Range run; !certain && !(run = next_run(row, element_bytes)).empty();
           row.begin = run.end) {
        matching_elements += run.size() / element_bytes;
        if (is_padding(run)) continue;
        if (run.size() >= (run.end == row.end ? certain_bytes_at_end : certain_bytes))
          certain = run;
        if (!doubtful) doubtful = run;
      }
    });
  }
  // Among numbers, even one element with the pattern's NaN is no chance.
  if (!certain && doubtful && element_bytes > 1) {
    std::uint64_t elements = 0;
    std::uint64_t nans = 0;
    rows.for_each(rows.extent, [&](Range row) {
      for (; row.size() >= element_bytes; row.begin += element_bytes, ++elements) {
        nans += is_nan(device_ + row.begin, element_bytes) ? 1 : 0;
      }
    });
    if (nans == matching_elements &&
        (element_bytes > 2 || elements >= elements_that_show_numbers)) {
      certain = doubtful;
    }
  }
  if (!certain) device_wrote(rows.extent);
  return certain;
}

}  // namespace presil::fpga
