#include "sim/mlu/checks/rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/mlu/isa/convolution.h"
#include "models/mlu/vector/vector_unit.h"
#include "sim/mlu/checks/messages.h"

namespace presil::mlu {
namespace {

using Word = Arguments::Word;

constexpr Word largest_segnum = 65535;

std::vector<Word> sorted_starts(const Region& region) {
  std::vector<Word> starts;
  region.for_each([&](Word begin, Word) { starts.push_back(begin); });
  if (!std::ranges::is_sorted(starts)) std::ranges::sort(starts);
  return starts;
}

// The first bytes that both have; none if begin is not below end.
std::pair<Word, Word> common_bytes(const Region& one, const Region& other) {
  const auto common = [&](Word a, Word b) {
    return std::pair{std::max(a, b), std::min(a + one.bytes, b + other.bytes)};
  };
  if (one.segments() == 1 && other.segments() == 1) return common(one.begin, other.begin);
  const std::vector<Word> ones = sorted_starts(one);
  const std::vector<Word> others = sorted_starts(other);
  for (auto a = ones.begin(), b = others.begin(); a != ones.end() && b != others.end();) {
    if (const auto both = common(*a, *b); both.first < both.second) return both;
    ++(*a < *b ? a : b);
  }
  return {};
}

bool overlaps_itself(const Region& region) {
  const Word stride = std::abs(region.stride);
  if (region.count > 1 && stride < region.bytes) return true;
  const Word row = (region.count - 1) * stride + region.bytes;
  if (region.count1 == 1 || std::abs(region.stride1) >= row) return false;
  const std::vector<Word> starts = sorted_starts(region);
  return std::ranges::adjacent_find(starts, [&](Word a, Word b) { return b - a < region.bytes; }) !=
         starts.end();
}

// Whether a unit that streams through its operands reads each byte before it overwrites it.
bool reads_stay_ahead(const Operation& operation, const Region& source, const Region& target) {
  const Builtin& builtin = operation.builtin;
  switch (builtin.shape) {
    case Shape::map: {
      const Word size = size_of(builtin.type);
      if (builtin.cyclic && source.bytes < operation.call.n * size) return false;
      // A line is read whole before its results are written.
      const Word before_last = (source.bytes - 1) / line_bytes * line_bytes;
      return target.begin <= source.begin &&
             target.begin + before_last / size * size_of(builtin.result) <=
                 source.begin + before_last;
    }
    case Shape::extreme:
    case Shape::search:
      return true;
    case Shape::transpose:
      return source.begin == target.begin &&
             (operation.call.height == 1 || operation.call.width == 1);
    case Shape::pool:  // a window is read whole before its result is written
      return target.begin <= source.begin ||
             pooled_height(operation.call) * pooled_width(operation.call) == 1;
    case Shape::lookup:
      return source.begin == operation.call.a && target.begin <= source.begin;
    case Shape::indexed:
      return source == target;
    case Shape::tensor:
      return source == target && builtin.op != Op::conv &&
             (source.begin == operation.call.c || source.begin == operation.call.m);
    case Shape::unpool:
    case Shape::arrange:
      return false;
    default:
      return target.begin <= source.begin;
  }
}

}  // namespace

void Rules::other_space(const Core& core, const Builtin& builtin, const Access& access,
                        const Object& object) const {
  // A chip keeps the stack in NRAM or in LDRAM.
  if (object.space == Space::stack && (access.space == Space::nram || access.space == Space::ldram))
    return;
  Finding finding{.kind = Kind::wrong_space,
                  .rule = access.operand,
                  .message = fmt::format(
                      "the {} of {} must be in {}, and it is in {}", access.operand, builtin.name,
                      access.atomic ? "GDRAM or SRAM" : name_of(access.space), name_of(object))};
  finding.causes = {fmt::format("{} as {}", cause_of(object), name_of(access.space))};
  if (access.space == Space::ldram && object.space == Space::gdram) {
    finding.severity = Severity::warning;
    finding.fix = "name GDRAM; Cambricon's library does this too, so it seems to work on a chip";
  } else if (std::ranges::count(builtin.fields, &Arguments::direction) != 0) {
    finding.fix = "make the direction name the source's memory, then the destination's";
  } else if (access.space == Space::nram) {
    finding.fix = "use a __nram__ array, and __memcpy between it and the other memory";
  }
  report(sink_, core, std::move(finding));
}

void Rules::misaligned(const Core& core, const Builtin& builtin, const Access& access,
                       const Object& object, std::int64_t alignment) const {
  const bool fills = builtin.shape == Shape::fill && alignment != access.element;
  report(
      sink_, core,
      {.kind = Kind::misaligned,
       .rule = access.operand,
       .message = fmt::format(
           "the {} of {} is at offset {} of {}, and {} a multiple of {}", access.operand,
           builtin.name, access.region.begin - word(object.begin), name_of(object),
           alignment == access.element ? "its type needs" : "MLU200 needs", alignment),
       .fix = fills ? "use __memset_nram, which takes any place and length" : "",
       .causes = {fmt::format("{} off by {}", cause_of(object), access.region.begin % alignment)}});
}

void Rules::empty(const Core& core, const Builtin& builtin, const char* argument) const {
  report(sink_, core,
         {.kind = Kind::bad_count,
          .severity = builtin.shape == Shape::copy ? Severity::warning : Severity::error,
          .rule = "zero",
          .message = fmt::format("{} of {} is 0", argument, builtin.name),
          .fix = "skip the call when there is nothing to do",
          .causes = {"zero"}});
}

void Rules::operation(const Core& core, const Operation& operation) const {
  if (mlu200_) mlu200_lengths(core, operation);
  if (operation.builtin.cyclic || operation.builtin.shape == Shape::copy) counts(core, operation);
  if (operation.accesses.empty()) return;
  const Access& target = operation.accesses.back();
  if (!target.write || target.region.bytes == 0) return;
  const Word low = target.region.low();
  const Word high = target.region.high();
  for (const Access& source : operation.accesses) {
    if (!source.write && source.region.low() < high && low < source.region.high()) {
      overlap(core, operation, source, target);
    }
  }
}

void Rules::mlu200_lengths(const Core& core, const Operation& operation) const {
  const Builtin& builtin = operation.builtin;
  const Arguments& call = operation.call;
  const auto require = [&](const char* what, Word elements, Word size, Word unit = line_bytes) {
    if (elements * size % unit == 0) return;
    report(
        sink_, core,
        {.kind = Kind::misaligned,
         .severity = builtin.shape == Shape::copy ? Severity::warning : Severity::error,
         .rule = what,
         .message = fmt::format("{} of {} spans {} bytes, and MLU200 needs a multiple of {}", what,
                                builtin.name, elements * size, unit),
         .fix = fmt::format(
             "pad it from {} to {}{}", elements, (elements * size / unit + 1) * unit / size,
             builtin.shape == Shape::fill ? ", or use __memset_nram, which takes any length" : ""),
         .causes = {fmt::format("length {}", elements)}});
  };
  const Word size = size_of(builtin.type);
  switch (builtin.shape) {
    case Shape::map:
      if (builtin.cyclic) require("the period", call.m, size);
      return require("the count", call.n, std::max(size, size_of(builtin.result)));
    case Shape::fill:
      if (builtin.op != Op::set || !operation.accesses[0].in_lines) return;
      [[fallthrough]];
    case Shape::extreme:
    case Shape::block_sum:
    case Shape::search:
    case Shape::pack:
    case Shape::compare_to_bits:
      return require("the count", call.n, size);
    case Shape::pool:
    case Shape::unpool:
      return require("the number of channels", call.channels, size);
    case Shape::tensor: {
      const Convolution x(builtin, call);
      const Word filter = builtin.op == Op::reshape_filter ? size : size_of(builtin.family->filter);
      require("the number of channels", x.channels, filter, filter_alignment);
      return require("the number of filters", x.outputs, size_of(builtin.result),
                     round_filters * size_of(builtin.result));
    }
    case Shape::transpose:
      require("the height", call.height, size, mlu200_alignment);
      return require("the width", call.width, size, mlu200_alignment);
    case Shape::copy:
      if (operation.stream == Stream::compute && builtin.fields.size() <= 4) {
        require("the size", call.n, 1);
      }
      return;
    default:
      return;
  }
}

void Rules::counts(const Core& core, const Operation& operation) const {
  const Builtin& builtin = operation.builtin;
  const Arguments& call = operation.call;
  if (builtin.cyclic && call.n != call.m && call.n % call.m != 0) {
    report(sink_, core,
           {.kind = Kind::bad_count,
            .rule = "period",
            .message = fmt::format("the count of {} is {}, which is no multiple of its period, {}",
                                   builtin.name, call.n, call.m),
            .causes = {fmt::format("period {} of {}", call.m, call.n)}});
  }
  const Word segnum = std::max({call.segnum, call.src_segnum1, call.dst_segnum, call.dst_segnum1});
  if (segnum > largest_segnum) {
    report(sink_, core,
           {.kind = Kind::bad_count,
            .rule = "segnum",
            .message = fmt::format("a segnum of {} is {}, and the most is {}", builtin.name, segnum,
                                   largest_segnum),
            .fix = "split the copy"});
  }
  if (builtin.shape == Shape::copy && overlaps_itself(operation.accesses.back().region)) {
    report(sink_, core,
           {.kind = Kind::overlap,
            .rule = "segments",
            .message = fmt::format("{}, and they overlap each other",
                                   describe_access(operation.accesses.back(), &builtin)),
            .fix = "the destination's stride comes first, and is from start to start in bytes"});
  }
}

void Rules::overlap(const Core& core, const Operation& operation, const Access& source,
                    const Access& target) const {
  const bool copies = operation.builtin.shape == Shape::copy;
  const bool ahead = reads_stay_ahead(operation, source.region, target.region);
  if (copies ? source.region == target.region : ahead) return;
  const auto [begin, end] = common_bytes(source.region, target.region);
  if (begin >= end) return;
  report(sink_, core,
         {.kind = Kind::overlap,
          .severity = ahead ? Severity::warning : Severity::error,
          .rule = source.operand,
          .message = fmt::format("the {} and the {} of {} share {}", source.operand, target.operand,
                                 operation.builtin.name,
                                 bytes_of(*core.machine().memory().find(begin), begin, end)),
          .fix = "give the result a place of its own"});
}

}  // namespace presil::mlu
