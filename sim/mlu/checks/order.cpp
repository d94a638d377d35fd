#include "sim/mlu/checks/order.h"

#include <fmt/core.h>

#include <algorithm>

namespace presil::mlu {
namespace {

constexpr unsigned bit_of(Route route) { return 1U << static_cast<unsigned>(route); }
constexpr unsigned program = bit_of(Route::program);
constexpr unsigned blocking = bit_of(Route::blocking);
constexpr unsigned io = bit_of(Route::io);
constexpr unsigned move = bit_of(Route::move);
constexpr unsigned nram_move = bit_of(Route::nram_move);
constexpr unsigned all = program | blocking | io | move | nram_move;
constexpr std::uint32_t always = UINT32_MAX;

unsigned routes_of(Stream stream) {
  if (stream == Stream::io) return io;
  return nram_move | (stream == Stream::move ? move : program | blocking);
}

bool is_plain_memcpy(const Builtin& builtin) {
  return builtin.shape == Shape::copy && builtin.op == Op::copy;
}

// Where it would be if it were async.
Route async_route_of(const Operation& operation) {
  if (operation.stream == Stream::io) return Route::io;
  const bool within_nram = std::ranges::all_of(
      operation.accesses, [](const Access& access) { return access.space == Space::nram; });
  return within_nram ? Route::nram_move : Route::move;
}

}  // namespace

constexpr void Order::raise(Ended& ended, Routes earlier, Routes later, std::uint32_t tick) {
  for (std::size_t from = 0; from < routes; ++from) {
    if ((earlier >> from & 1) == 0) continue;
    for (std::size_t to = 0; to < routes; ++to) {
      if ((later >> to & 1) != 0) ended[from][to] = std::max(ended[from][to], tick);
    }
  }
}

void Order::begin(const Launch& launch, const Chip& chip) {
  shape_ = launch.shape;
  width_ = shape_.cores();
  clocks_.resize(chip.clusters * JobShape::cluster_width);
}

void Order::task_begins(const Core& core) {
  Clock& clock = clocks_[core.own_copy];
  clock.job = core.identity.task_id / shape_.tasks();
  clock.tick = 0;
  clock.member = core.assignment().member;
  clock.barriers = 0;
  static constexpr Ended promised = [] {
    Ended ended{};
    for (const Routes each : {program, io, move, nram_move}) raise(ended, each, each, always);
    raise(ended, program, blocking, always);
    raise(ended, blocking, all, always);
    return ended;
  }();
  // Cambricon's header puts an async NRAM2NRAM in program order, and its guide on the move stream.
  static constexpr Ended likely = [] {
    Ended ended{};
    raise(ended, nram_move, program | blocking | move, always);
    raise(ended, program | move, nram_move, always);
    return ended;
  }();
  clock.ended = promised;
  clock.likely_ended = likely;
  clock.known.assign(width_, 0);
}

void Order::fence(Clock& clock, Routes earlier, Routes later) {
  raise(clock.ended, earlier, later, ++clock.tick);
}

void Order::finish_program_work(const Core& core) { fence(clocks_[core.own_copy], program, all); }

void Order::finish_all_work(const Core& core) { fence(clocks_[core.own_copy], all, all); }

void Order::barrier_released(std::span<Core* const> cores) {
  std::vector<std::uint32_t>& joined = clocks_[cores.front()->own_copy].known;
  for (const Core* core : cores) {
    Clock& clock = clocks_[core->own_copy];
    fence(clock, all, all);
    ++clock.barriers;
    clock.known[clock.member] = clock.tick;
    std::ranges::transform(joined, clock.known, joined.begin(), std::ranges::max);
  }
  for (const Core* core : cores) clocks_[core->own_copy].known = joined;
}

// Only the stream of a __memcpy is known. It ends after all that its stream has, or has waited for.
void Order::block(Clock& clock, const Operation& operation) {
  ++clock.tick;
  if (!is_plain_memcpy(operation.builtin)) {
    return raise(clock.likely_ended, routes_of(operation.stream), blocking, clock.tick);
  }
  raise(clock.likely_ended, all, all, clock.tick);
  const Route own = async_route_of(operation);
  for (const Route route : {Route::io, Route::move, Route::nram_move}) {
    const std::uint32_t tick = std::min(clock.ended[index(route)][index(own)], clock.tick);
    raise(clock.ended, bit_of(route), all, tick);
  }
}

void Order::sync(Clock& clock, const Operation& operation) {
  if (operation.builtin.op == Op::all_streams) return fence(clock, all, all);
  if (operation.builtin.op != Op::some_streams) {
    return fence(clock, routes_of(operation.stream), all);
  }
  const Arguments::Word flags = operation.call.code;
  Routes earlier = 0;
  Routes later = 0;
  for (const Stream stream : {Stream::io, Stream::move, Stream::compute}) {
    const int bit = static_cast<int>(stream);
    if ((flags >> bit & 1) != 0) earlier |= routes_of(stream);
    if ((flags >> (bit + stream_count) & 1) != 0) later |= routes_of(stream);
  }
  fence(clock, earlier, later);
}

bool Order::wait(const Core& core, const Operation& operation) {
  Clock& clock = clocks_[core.own_copy];
  const std::uint32_t tick = clock.tick;
  if (operation.builtin.shape == Shape::barrier) {
    if (shape_.clusters == 0) fence(clock, all, all);
  } else if (operation.builtin.shape == Shape::sync) {
    sync(clock, operation);
  } else if (route_of(operation) == Route::blocking) {
    block(clock, operation);
  }
  return clock.tick != tick;
}

Route Order::route_of(const Operation& operation) {
  if (operation.async) return async_route_of(operation);
  const bool blocks = operation.stream != Stream::compute || is_plain_memcpy(operation.builtin);
  return blocks ? Route::blocking : Route::program;
}

Touch Order::simplified(Touch touch) const {
  const Clock& clock = clocks_[touch.core];
  if (has_ended(touch)) {
    touch.tick = 0;
  } else if (is_behind(touch)) {
    // Other cores know of this one's clock only what it was at a barrier.
    const std::uint32_t barrier = clock.known[clock.member];
    if (touch.tick >= barrier) touch.tick = barrier;
  }
  return touch;
}

std::string Order::name_of_core(const Touch& touch, const Touch& now) const {
  return Core::name(shape_, touch.job, touch.core % width_) +
         (shape_.clusters != 0 && touch.job != now.job ? " of another job" : "");
}

std::string Order::remedy(const Touch& earlier, const Touch& now) const {
  if (earlier.same_task(now)) {
    constexpr std::array syncs{"compute", "compute", "io", "move", "move"};
    std::string fix =
        fmt::format("put __sync_{}() or __sync() between them", syncs.at(index(earlier.route)));
    if (!is_likely_before(earlier, now)) return fix;
    if (earlier.route == Route::nram_move || now.route == Route::nram_move) {
      return fix +
             "; chips may run an async NRAM2NRAM in order with this, but that is not promised";
    }
    return fix + "; a plain copy or an atomic may wait for other work, but that is not promised";
  }
  if (earlier.job != now.job) {
    return fmt::format(
        "no barrier can order {}; give each its own bytes, or use atomics or two launches",
        shape_.clusters == 0 ? "Block tasks" : "tasks of different Union jobs");
  }
  const int one = earlier.core % width_;
  const int other = now.core % width_;
  const bool computes = !shape_.is_memory_core(one) && !shape_.is_memory_core(other);
  const char* barrier = computes ? "__sync_all_ipu() or __sync_all()" : "__sync_all()";
  if (one / JobShape::cluster_width == other / JobShape::cluster_width) {
    barrier = computes ? "__sync_cluster() or __sync_all_ipu()" : "__sync_cluster()";
  }
  if (!computes && earlier.site == now.site) {
    return "the memory core runs the kernel too; keep it out with `if (__is_mpu()) return;`";
  }
  return fmt::format(
      "put {} between them (in a loop, also from one round to the next), or give each core its own "
      "bytes",
      barrier);
}

}  // namespace presil::mlu
