#include "sim/mlu/checks/order.h"

#include <fmt/core.h>

#include <algorithm>

namespace presil::mlu {
namespace {

constexpr unsigned program = 1, io = 2, move = 4, nram_move = 8, all = 15;
constexpr std::uint32_t always = UINT32_MAX;

unsigned waited_for(Stream stream) {
  if (stream == Stream::io) return io;
  return nram_move | (stream == Stream::move ? move : program);
}

}  // namespace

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
  clock.ended = {
      {{always, 0, 0, 0}, {0, always, 0, 0}, {0, 0, always, always}, {0, 0, always, always}}};
  clock.known.assign(width_, 0);
}

void Order::fence(Clock& clock, Routes earlier, Routes later) {
  ++clock.tick;
  for (std::size_t from = 0; from < routes; ++from) {
    if ((earlier >> from & 1) == 0) continue;
    for (std::size_t to = 0; to < routes; ++to) {
      std::uint32_t& ended = clock.ended[from][to];
      if ((later >> to & 1) != 0) ended = std::max(ended, clock.tick);
    }
  }
}

void Order::barrier_released(std::span<Core* const> cores) {
  std::vector<std::uint32_t>& joined = clocks_[cores.front()->own_copy].known;
  for (const Core* core : cores) {
    Clock& clock = clocks_[core->own_copy];
    fence(clock, all, all);
    clock.known[clock.member] = clock.tick;
    std::ranges::transform(joined, clock.known, joined.begin(), std::ranges::max);
  }
  for (const Core* core : cores) clocks_[core->own_copy].known = joined;
}

bool Order::wait(const Core& core, const Operation& operation) {
  const Builtin& builtin = operation.builtin;
  Routes earlier = 0;
  Routes later = all;
  if (builtin.shape == Shape::barrier) {
    if (shape_.clusters == 0) earlier = all;
  } else if (builtin.op == Op::all_streams || builtin.op == Op::copy) {
    earlier = all;
  } else if (builtin.op == Op::some_streams) {
    const Arguments::Word flags = operation.call.code;
    earlier = later = 0;
    for (const Stream stream : {Stream::io, Stream::move, Stream::compute}) {
      const int bit = static_cast<int>(stream);
      if ((flags >> bit & 1) != 0) earlier |= waited_for(stream);
      if ((flags >> (bit + stream_count) & 1) != 0) later |= waited_for(stream);
    }
  } else if (builtin.shape == Shape::sync) {
    earlier = waited_for(operation.stream);
  } else if (!operation.async && operation.stream != Stream::compute) {
    // It is behind both its stream and the program, and the core waits for it.
    earlier = program | waited_for(operation.stream);
  }
  if (earlier != 0) fence(clocks_[core.own_copy], earlier, later);
  return earlier != 0;
}

Route Order::route_of(const Operation& operation) {
  if (!operation.async) return Route::program;
  if (operation.stream == Stream::io) return Route::io;
  const bool within_nram = std::ranges::all_of(
      operation.accesses, [](const Access& access) { return access.space == Space::nram; });
  return within_nram ? Route::nram_move : Route::move;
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
    constexpr std::array syncs{"compute", "io", "move", "move"};
    return fmt::format("put __sync_{}() or __sync() between them", syncs.at(index(earlier.route)));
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
