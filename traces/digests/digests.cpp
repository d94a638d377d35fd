#include "traces/digests/digests.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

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

// Adds an operation at the end. Its stretches have no foreign operations.
void append(Digests& digests, std::uint64_t process, std::uint64_t number, const Mark& mark) {
  const std::uint64_t step_before = digests.step();
  const std::uint64_t index = digests.operations++;
  if (digests.step() != step_before) digests.marks = merged(digests.marks, 2);
  digests.marks.resize(index / digests.step() + 1);
  digests.marks.back() += mark;
  digests.whole += mark;
  std::vector<Stretch>& stretches = digests.processes;
  if (stretches.empty() || stretches.back().process != process ||
      stretches.back().last + 1 != number) {
    stretches.push_back({process, number});
  }
  stretches.back().last = number;
}

// Processes that take turns leave a stretch for each turn. This joins those within one mark.
std::vector<Stretch> joined(const std::vector<Stretch>& stretches, std::uint64_t step) {
  std::vector<Stretch> fewer;
  std::uint64_t index = 0;
  for (Stretch stretch : stretches) {
    const std::uint64_t in_mark = index % step;  // of the operations before it
    index += stretch.operations();
    if (in_mark != 0 && fewer.back().process == stretch.process) {
      Stretch& before = fewer.back();
      if (before.operations() > in_mark) {
        const Stretch tail{before.process, before.last + 1 - in_mark, before.last};
        before.last -= in_mark;
        fewer.push_back(tail);
      }
      const std::uint64_t taken = std::min(stretch.operations(), step - in_mark);
      fewer.back().foreign += stretch.first - fewer.back().last - 1;
      fewer.back().last = stretch.first + taken - 1;
      stretch.first += taken;
    }
    if (stretch.operations() != 0) fewer.push_back(stretch);
  }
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
  std::optional<Stretch> found;
  for (const Stretch& stretch : processes) {
    if (index >= stretch.operations()) {
      index -= stretch.operations();
      continue;
    }
    if (!found) found = Stretch{stretch.process, stretch.first + index, stretch.first + index - 1};
    if (found->process != stretch.process) break;
    const std::uint64_t taken = std::min(stretch.operations() - index, count - found->operations());
    const std::uint64_t operations = found->operations() + taken;
    found->last = stretch.last - (stretch.operations() - index - taken);
    found->foreign = found->last + 1 - found->first - operations;
    if (operations == count) break;
    index = 0;
  }
  return found;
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
  processes_.take(event);
  std::visit(
      event::Overload{
          [&](const event::Board& it) {
            append_waiting(digests_);
            waiting_.clear();
            ++digests_.boards;
            period_ = it.period;
          },
          [&](const event::Start& it) {
            number_ = it.number;
            begun_ = hash_of({it.output.layout.row_bytes, it.output.layout.rows});
          },
          [&](const event::OwnScale& it) { own_scale_ = it.scale; },
          [&](const event::Finish& it) {
            const std::uint64_t scale = std::exchange(own_scale_, std::nullopt).value_or(it.scale);
            add(hash_of({begun_, it.data, it.interrupt, it.bus_error ? 0 : scale, it.bus_error}),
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
          [&](const event::Begin& it) { number_ = it.number; },
          [&](const event::Done& it) { add(it.data, it.cycles, it.pins); }, [](const auto&) {}},
      event);
}

void Digester::add(std::uint64_t data, std::uint64_t cycles, std::uint64_t pins) {
  const std::uint64_t own_number = processes_.own_number(number_);
  const Mark mark{hash_next(own_number, data), cycles, hash_next(own_number, cycles),
                  pins == 0 ? 0 : hash_next(own_number, pins)};
  if (processes_.current() == processes_.first_on_board()) {
    append(digests_, processes_.current(), number_, mark);
  } else {
    waiting_[processes_.current()].push_back({number_, mark});
  }
}

void Digester::append_waiting(Digests& digests) const {
  for (const auto& [process, operations] : waiting_) {
    for (const Waiting& it : operations) append(digests, process, it.number, it.mark);
  }
}

Digests Digester::digests() const {
  Digests all = digests_;
  append_waiting(all);
  all.processes = joined(all.processes, all.step());
  return all;
}

}  // namespace presil
