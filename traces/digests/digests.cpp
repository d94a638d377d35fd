#include "traces/digests/digests.h"

#include <algorithm>
#include <array>
#include <bit>

#include "traces/events/hash.h"

namespace presil {
namespace {

std::uint64_t hash_of(std::initializer_list<std::uint64_t> numbers) {
  return hash_bytes(numbers.begin(), numbers.size() * sizeof(std::uint64_t));
}

std::uint64_t hash_of(std::string_view text) { return hash_bytes(text.data(), text.size()); }

// One mark for every `factor` of them.
std::vector<Mark> merged(const std::vector<Mark>& marks, std::uint64_t factor) {
  std::vector<Mark> fewer((marks.size() + factor - 1) / factor);
  for (std::size_t i = 0; i < marks.size(); ++i) fewer[i / factor] += marks[i];
  return fewer;
}

}  // namespace

Mark& Mark::operator+=(const Mark& other) {
  data += other.data;
  cycles += other.cycles;
  timing += other.timing;
  pins += other.pins;
  return *this;
}

Mark shortened(const Mark& mark) {
  return {mark.data & 0xFFFF, mark.cycles, 0, mark.pins & 0xFFFF};
}

std::uint64_t Digests::step() const {
  return std::bit_ceil(operations / max_marks + (operations % max_marks != 0 ? 1 : 0));
}

std::optional<Stretch> Digests::locate(std::uint64_t index, std::uint64_t count) const {
  for (const Stretch& stretch : processes) {
    const std::uint64_t length = stretch.last + 1 - stretch.first;
    if (index < length) {
      return Stretch{stretch.process, stretch.first + index,
                     std::min(stretch.last, stretch.first + index + count - 1)};
    }
    index -= length;
  }
  return std::nullopt;
}

std::optional<Deviation> compare(const Digests& golden, const Digests& run) {
  Deviation deviation{.count = golden.operations != run.operations};
  const std::uint64_t step = std::max(golden.step(), run.step());
  const std::vector<Mark> expected = merged(golden.marks, step / golden.step());
  const std::vector<Mark> found = merged(run.marks, step / run.step());
  const std::uint64_t common = std::min(golden.operations, run.operations);
  const auto note = [&](const Mark& one, const Mark& other) {
    deviation.data |= one.data != other.data;
    deviation.cycles |= one.cycles != other.cycles || one.timing != other.timing;
    deviation.pins |= one.pins != other.pins;
    return one != other;
  };
  for (std::size_t i = 0; i < (deviation.count ? common / step : found.size()); ++i) {
    const bool had_data = deviation.data;
    if (!note(shortened(expected[i]), shortened(found[i]))) continue;
    if (deviation.places++ != 0 && deviation.data == had_data) continue;
    deviation.is_first = deviation.places == 1;
    deviation.index = i * step;
    deviation.operations = std::min(step, common - i * step);
    deviation.expected = shortened(expected[i]);
    deviation.found = shortened(found[i]);
  }
  if (deviation.count && deviation.places == 0) deviation.index = common / step * step;
  if (deviation.count || note(golden.whole, run.whole) || deviation.places != 0) return deviation;
  return std::nullopt;
}

void Digester::take(const event::Event& event) {
  std::visit(
      event::Overload{
          [&](const event::Board& it) {
            ++processes_;
            period_ = it.period;
          },
          [&](const event::Start& it) {
            number_ = it.number;
            begun_ = hash_of({it.output.row_bytes, it.output.rows});
          },
          [&](const event::Finish& it) {
            add(hash_of({begun_, it.data, it.interrupt, it.bus_error ? 0 : it.scale, it.bus_error}),
                it.cycles, it.pins);
          },
          [&](const event::Launch& it) {
            number_ = it.number;
            begun_ = hash_of({hash_of(it.kernel), it.x, it.y, it.z, it.clusters});
          },
          [&](const event::Return& it) {
            add(hash_of({begun_, it.stopped}), it.duration / period_, it.pins);
          },
          // What goes to the device may hold pointers and padding, which change from run to run.
          [&](const event::Copy& it) {
            number_ = it.number;
            const bool is_result = it.path == event::Copy::Path::to_host;
            add(hash_of({std::uint64_t(it.path), it.bytes, is_result ? it.data : 0}),
                it.duration / period_, 0);
          },
          [](const auto&) {}},
      event);
}

void Digester::add(std::uint64_t data, std::uint64_t cycles, std::uint64_t pins) {
  const Mark mark{hash_next(number_, data), cycles, hash_next(number_, cycles),
                  pins == 0 ? 0 : hash_next(number_, pins)};
  const std::uint64_t step_before = digests_.step();
  const std::uint64_t index = digests_.operations++;
  if (digests_.step() != step_before) digests_.marks = merged(digests_.marks, 2);
  digests_.marks.resize(index / digests_.step() + 1);
  digests_.marks.back() += mark;
  digests_.whole += mark;
  if (digests_.processes.empty() || digests_.processes.back().process != processes_) {
    digests_.processes.push_back({processes_, number_});
  }
  digests_.processes.back().last = number_;
}

}  // namespace presil
