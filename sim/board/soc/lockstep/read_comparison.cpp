#include "sim/board/soc/lockstep/read_comparison.h"

#include <fmt/core.h>

#include "sim/board/soc/description/board_file.h"
#include "traces/bytes/sparse_bytes.h"

namespace presil::soc_board {

bool ReadComparison::on_read(const Read& read, const std::function<std::string()>& read_model) {
  const bool is_exact = read.rtl_had_settled || exact_offset_ == read.offset;
  exact_offset_ = is_exact ? std::optional(read.offset) : std::nullopt;
  if (const auto list = unproven_.find(read.offset); list != unproven_.end()) {
    std::erase_if(list->second, [&](const Held& it) { return it.model_value == read.value; });
  }
  const std::pair key(read.offset, read.value.size());
  std::optional<Held> earlier;
  if (auto node = held_.extract(key)) earlier = std::move(node.mapped());
  if (earlier && earlier->stage != Stage::suspect && earlier->model_value == read.value)
    return !earlier->has_write_since;

  Held held{.first = read};
  if (earlier && !earlier->has_write_since) {
    held = *earlier;
  } else {
    held.model_value = read_model();
    // With the same answer again, the program may be going on with one poll.
    if (earlier && earlier->stage == Stage::suspect && earlier->model_value != held.model_value) {
      report(*earlier);
    } else if (earlier && earlier->model_value != read.value) {
      set_aside(*earlier);
    }
    if (held.model_value == read.value) return false;
  }
  held.last_value = read.value;
  held.stage = Stage::fresh;
  if (is_exact) {
    report(held);
  } else {
    held_.emplace(key, std::move(held));
  }
  return false;
}

void ReadComparison::set_aside(const Held& held) {
  constexpr std::size_t max_for_a_register = 64;
  std::deque<Held>& list = unproven_[held.first.offset];
  if (list.size() == max_for_a_register) return;
  list.push_back(held);
  list.back().stage = Stage::early;
}

void ReadComparison::on_work() {
  for (auto& [key, held] : held_) {
    if (held.stage == Stage::fresh) held.stage = Stage::early;
  }
}

void ReadComparison::on_write() {
  exact_offset_.reset();
  for (auto& [key, held] : held_) {
    held.has_write_since = true;
    if (held.stage == Stage::fresh) held.stage = Stage::suspect;
  }
}

bool ReadComparison::has_doubt() const {
  return std::ranges::any_of(held_, [](const auto& it) { return it.second.stage == Stage::fresh; });
}

void ReadComparison::finish() {
  for (const auto& [key, held] : std::exchange(held_, {})) {
    if (held.stage == Stage::early) {
      set_aside(held);
    } else {
      report(held);
    }
  }
  for (const auto& [offset, list] : std::exchange(unproven_, {})) {
    if (!list.empty()) report(list.front());
  }
}

void ReadComparison::report(const Held& held) const {
  const Read& read = held.first;
  const std::string later =
      held.last_value == read.value ? "" : " (and at last " + hex_of(held.last_value) + ")";
  const bool is_early = held.stage == Stage::early;
  report_(
      {.kind = Kind::mismatch,
       .severity = is_early ? Severity::warning : Severity::error,
       .rule = (is_early ? "early read " : "read ") + name_of_(read.offset),
       .message = fmt::format(
           "operation {}: in cycle {}, a read of {} gives {}{} on the RTL, and {} on the model{}",
           read.operation, read.cycle, name_of_(read.offset), hex_of(read.value), later,
           hex_of(held.model_value),
           is_early ? "; the RTL was still working, so lockstep cannot tell whether that is wrong"
                    : ""),
       .fix = advice_to_leave_out(read.offset),
       .stack = read.origin.stack(),
       .thread = read.origin.thread()});
}

}  // namespace presil::soc_board
