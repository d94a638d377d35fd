// __memcpy in all its forms, gathers and scatters. The data moves when the copy is issued, also if
// it is async.
#include <fmt/core.h>

#include <boost/align/align_up.hpp>
#include <cstring>

#include "models/mlu/core/execute.h"
#include "models/mlu/core/wram.h"
#include "models/mlu/vector/vector_unit.h"

namespace presil::mlu {
namespace {

using Word = Arguments::Word;

bool is_dram(Space space) { return space == Space::gdram || space == Space::ldram; }
bool is_private(Space space) { return space == Space::nram || space == Space::wram; }

// Each kind of core skips the copies that the other kind carries out. A Block task has no memory
// core to leave any to.
bool carries_out(const Core& core, Space from, Space to) {
  if (is_private(from) || is_private(to)) return !core.is_memory_core();
  if (from != Space::sram && to != Space::sram) return !core.has_read_junk();
  if (from == Space::ldram || to == Space::ldram) return !core.is_memory_core();
  return core.is_memory_core() || core.assignment().shape.clusters == 0;
}

// The same place in the SRAM of another cluster of the job.
Word in_cluster(const Core& core, const Builtin& builtin, Word address, Word cluster) {
  if (cluster < 0 || cluster >= std::max(1, core.identity.cluster_dim)) {
    refuse(builtin, "the cluster", cluster, "it must be below clusterDim");
  }
  const Object* const object = core.machine().memory().find(address);
  if (object == nullptr || object->space != Space::sram) {
    throw FinalFinding(
        {.kind = Kind::wrong_space,
         .message =
             fmt::format("the destination of {} in another cluster is not in SRAM", builtin.name)});
  }
  const Word copy = static_cast<Word>(core.cluster_copy) +
                    (cluster - core.identity.cluster_id) * JobShape::cluster_width;
  return word(object->variable->copies[copy]) + (address - word(object->begin));
}

// The sides may have rows of different lengths, so this copies runs that end with either's row.
void move_segments(const Machine::Bound& bound, const Region& to, const Region& from) {
  Arguments run{.n = to.bytes, .dst_stride = to.stride, .src_stride = from.stride};
  for (Word done = 0; done < to.segments(); done += run.segnum + 1) {
    run.dst = to.begin + done / to.count * to.stride1 + done % to.count * to.stride;
    run.a = from.begin + done / from.count * from.stride1 + done % from.count * from.stride;
    run.segnum = std::min(to.count - done % to.count, from.count - done % from.count) - 1;
    bound.loop(run);
  }
}

Step cost_of(const Core& core, const Builtin& builtin, Space from, Space to, const Region& source,
             const Region& target) {
  const Costs& costs = core.costs();
  Step step{.kind = builtin.is_async ? Step::Kind::async : Step::Kind::blocking};
  const Region& finer = source.segments() > target.segments() ? source : target;
  if (is_dram(from) || is_dram(to)) {
    step.stream = Stream::io;
    step.dram_bytes = (is_dram(from) ? costs.dram_traffic(source, false) : 0) +
                      (is_dram(to) ? costs.dram_traffic(target, true) : 0);
    step.busy = costs.io(step.dram_bytes, finer.segments());
    return step;
  }
  step.stream = Stream::move;
  step.busy = costs.move(finer);
  const bool old = core.machine().chip().generation() == Generation::mlu200;
  if (builtin.op == Op::move || (old && from == Space::nram && to == Space::nram)) {
    step.stream = Stream::compute;
    step.kind = Step::Kind::ordered;
  }
  return step;
}

std::pair<Space, Space> spaces_of(const Builtin& builtin, Word direction) {
  if (builtin.op == Op::move) return {Space::nram, Space::nram};
  require(direction >= 0 && direction < direction_base * direction_base, builtin, "the direction",
          direction, "it must be a constant such as GDRAM2NRAM");
  return {static_cast<Space>(direction / direction_base),
          static_cast<Space>(direction % direction_base)};
}

// Segments at these offsets from an address.
class Listed {
 public:
  Listed(Word begin, Word bytes, std::span<const std::uint32_t> offsets)
      : region{begin + offsets.front(), bytes} {
    if (offsets.size() == 1) return;
    const auto [lowest, highest] = range_of(offsets);
    list_ = {offsets.data(), lowest, highest};
    region = {.begin = begin, .bytes = bytes, .count = std::ssize(offsets), .offsets = &list_};
  }
  Listed(const Listed&) = delete;

  Region region;

 private:
  Offsets list_{};
};

// No source says which stream has a plain gather within NRAM. As compute work it orders no other.
Stream stream_of_pieces(const Builtin& builtin, Space from, Space to) {
  if (is_dram(from) || is_dram(to)) return Stream::io;
  const bool within_nram = from == Space::nram && to == Space::nram;
  return within_nram && !builtin.is_async ? Stream::compute : Stream::move;
}

// Each returns how many pieces it has copied.
Word repeat(Core& core, const Builtin& builtin, const Arguments& call, Stream stream) {
  const auto [from, to] = spaces_of(builtin, call.direction);
  core.announce(builtin, stream, false,
                {{.operand = "counts", .region = {call.b, call.height}, .steers = true}});
  Word done = 0;
  for (Word i = 0; i < call.height; ++i) {
    const Word times = as<std::uint8_t>(call.b)[i];
    if (times == 0) continue;
    const Region source{call.a + i * call.n, call.n, times, 0};
    const Region target{call.dst + done * call.n, call.n, times, call.n};
    core.announce(builtin, stream, false,
                  {{"source", source, false, from}, {"destination", target, true, to}});
    target.for_each(
        [&](Word begin, Word bytes) { std::memmove(as(begin), as(source.begin), bytes); });
    done += times;
  }
  return done;
}

Word gather_or_scatter(Core& core, const Machine::Bound& bound, const Arguments& call,
                       Stream stream) {
  const Builtin& builtin = *bound.builtin;
  const auto [from, to] = spaces_of(builtin, call.direction);
  const auto announce = [&](std::initializer_list<Access> accesses) {
    core.announce(builtin, stream, builtin.is_async, accesses);
  };
  require(call.dst_stride >= 0 && call.dst_stride * call.height <= UINT32_MAX, builtin,
          "the stride", call.dst_stride, "with this count, no memory holds the pieces");
  Access list{
      .operand = "offsets", .region = {call.b, 4 * call.height}, .element = 4, .steers = true};
  Word count = call.height;
  const auto* far = as<std::uint32_t>(call.b);
  std::uint32_t* near = nullptr;
  if (builtin.bit_mask) {
    core.probe(builtin, list);
    announce({{.operand = "mask", .region = {call.c, (count + 7) / 8}, .steers = true}});
    near = as<std::uint32_t>(word(scratch(0, 4 * count)));
    auto* const chosen = as<std::uint32_t>(word(scratch(1, 4 * count)));
    count = 0;
    for (Word i = 0; i < call.height; ++i) {
      near[count] = 4 * i;
      chosen[count] = far[i];
      count += as<std::uint8_t>(call.c)[i / 8] >> i % 8 & 1;
    }
    if (count == 0) return 0;
    far = chosen;
    // The offset of a piece that is left out may be junk.
    const Listed used(call.b, 4, std::span(near, count));
    list.region = used.region;
    announce({list});
    for (std::uint32_t& place : std::span(near, count)) place = place / 4 * call.dst_stride;
  } else {
    announce({list});
  }

  const bool gathers = builtin.op == Op::gather;
  if (core.is_checked()) {
    const Word regular = gathers ? call.dst : call.a;
    const Listed scattered(gathers ? call.a : call.dst, call.n, std::span(far, count));
    std::optional<Listed> masked;
    const Region other = near != nullptr
                             ? masked.emplace(regular, call.n, std::span(near, count)).region
                             : Region{regular, call.n, count, call.dst_stride};
    announce({{"source", gathers ? scattered.region : other, false, from},
              {"destination", gathers ? other : scattered.region, true, to}});
  }
  bound.loop({.dst = call.dst,
              .a = call.a,
              .b = word(far),
              .c = word(near),
              .n = call.n,
              .dst_stride = call.dst_stride,
              .height = count});
  return count;
}

}  // namespace

void execute_copy(Core& core, const Machine::Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  const auto [from, to] = spaces_of(builtin, call.direction);
  if (!carries_out(core, from, to)) {
    if (!core.is_checked() || core.is_memory_core()) return;
    core.assignment().checker->skips(core, builtin, {"source", {call.a}, false, from});
    return core.assignment().checker->skips(core, builtin, {"destination", {call.dst}, true, to});
  }

  if (call.n < 0) refuse(builtin, "the size", call.n, "it cannot be negative");
  for (const Word segnum : {call.segnum, call.src_segnum1, call.dst_segnum, call.dst_segnum1}) {
    if (segnum < -1) refuse(builtin, "a segnum", segnum, "it is one less than a count");
  }
  if (builtin.fields.back() == &Arguments::cluster) {
    call.dst = in_cluster(core, builtin, call.dst, call.cluster);
  }
  Region source{call.a,          call.n, call.segnum + 1, call.src_stride, call.src_segnum1 + 1,
                call.src_stride1};
  Region target{call.dst,
                call.n,
                (builtin.three_d ? call.dst_segnum : call.segnum) + 1,
                call.dst_stride,
                call.dst_segnum1 + 1,
                call.dst_stride1};
  if (source.segments() != target.segments()) {
    refuse(builtin, "the destination's number of segments", target.segments(),
           fmt::format("the source has {}", source.segments()));
  }
  if (call.n == 0 || source.segments() == 0) {
    return core.announce_empty(builtin, call.n == 0 ? "the size" : "the number of segments");
  }

  const Step step = cost_of(core, builtin, from, to, source.joined(), target.joined());
  if (from == Space::wram || to == Space::wram) [[unlikely]] {
    Region& in_wram = to == Space::wram ? target : source;
    if (std::ranges::count(builtin.fields, &Arguments::segnum) == 0) {
      spread_over_banks(core, in_wram, to == Space::wram ? source : target);
    }
    in_wram = in_banks(core, builtin, to == Space::wram ? "destination" : "source", in_wram);
  }
  const Region joined_source = source.joined();
  const Region joined_target = target.joined();
  core.announce(builtin, step.stream, step.kind == Step::Kind::async,
                {{"source", source, false, from}, {"destination", target, true, to}});
  if (joined_source.segments() == 1 && joined_target.segments() == 1) {
    std::memmove(as(target.begin), as(source.begin), joined_source.bytes);
  } else {
    move_segments(bound, target, source);
  }
  core.record(step);
}

void execute_indexed(Core& core, const Machine::Bound& bound, Arguments& call) {
  const Builtin& builtin = *bound.builtin;
  const auto [from, to] = spaces_of(builtin, call.direction);
  if (!has_work(core, builtin, call.height) || !has_work(core, builtin, call.n, "the size")) return;
  const Stream stream = stream_of_pieces(builtin, from, to);
  const Word pieces = builtin.op == Op::repeat ? repeat(core, builtin, call, stream)
                                               : gather_or_scatter(core, bound, call, stream);
  // Scattered pieces cost what those of a strided copy do, each in bursts of its own.
  constexpr Word gap_bytes = 4096;
  const Region apart{0, call.n, std::max<Word>(pieces, 1),
                     boost::alignment::align_up(call.n, gap_bytes) + gap_bytes};
  core.record(cost_of(core, builtin, from, to, apart, apart));
}

}  // namespace presil::mlu
