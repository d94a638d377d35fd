#include "sim/cli/recordings/compare.h"

#include <array>
#include <utility>

#include "models/fpga/register_map.h"
#include "sim/cli/recordings/cursor.h"
#include "traces/events/hash.h"
#include "util/os/error.h"
#include "util/os/units.h"

namespace presil::recording {
namespace {

using event::Number;

enum class Aspect : std::uint8_t { board, commands, inputs, outputs, timing, ending };
constexpr auto aspect_names = std::to_array<std::string_view>(
    {"the board", "commands", "inputs", "outputs", "timing", "how the run ends"});

// When two recordings are out of step, the one at the lower rank catches up.
enum class Rank : std::uint8_t { detail, ending, beginning, board, end };

Rank rank_of(const Cursor& cursor) {
  if (cursor.as<event::End>() != nullptr) return Rank::end;
  if (cursor.as<event::Board>() != nullptr) return Rank::board;
  if (cursor.is_any_of<event::Start, event::Launch, event::Copy, event::Begin>())
    return Rank::beginning;
  const bool ends = cursor.is_any_of<event::Finish, event::Return, event::Done>();
  return ends ? Rank::ending : Rank::detail;
}

struct Side {
  explicit Side(const std::filesystem::path& path) : cursor(path) {}

  // How often a poll came too early is a matter of timing, and so is the order among cores.
  void next(bool without_spans) {
    for (;;) {
      cursor.next();
      operations += rank_of(cursor) == Rank::beginning ? 1 : 0;
      // On a board of the family "soc" these count when their operation is done.
      const auto* access = cursor.as<event::Access>();
      if ((access != nullptr && !access->writes) ||
          cursor.is_any_of<event::CpuData, event::DeviceData, event::Line, event::Traffic>()) {
        continue;
      }
      // It leaves nothing in a recording that could differ.
      if (cursor.as<event::ControlCheck>() != nullptr) continue;
      const auto* read = cursor.as<event::Read>();
      const auto* span = cursor.as<event::Span>();
      if (read != nullptr && read->offset == fpga::offset_of("INTERRUPT") && read->value == 0) {
        continue;
      }
      if (span != nullptr && span->lane >= event::Span::Lane::barrier) {
        const std::string& name = cursor.place(*span).builtin;
        instructions += hash_bytes(name.data(), name.size(), span->amount);
      }
      if (span == nullptr || !without_spans) return;
    }
  }

  Cursor cursor;
  Number operations = 0;
  Number instructions = 0;  // of the launch, as a digest that ignores their order
};

class Comparer {
 public:
  Comparer(const std::filesystem::path& left, const std::filesystem::path& right, bool ignore_time)
      : left_(left), right_(right), ignore_time_(ignore_time) {}

  Comparison run() {
    Rank left_rank = Rank::detail;
    Rank right_rank = Rank::detail;
    while (true) {
      const bool without_spans = ignore_time_ || !first_.empty();
      if (left_rank <= right_rank) left_.next(without_spans);
      if (right_rank <= left_rank) right_.next(without_spans);
      left_rank = rank_of(left_.cursor);
      right_rank = rank_of(right_.cursor);
      if (left_.cursor.event().index() != right_.cursor.event().index()) {
        note(Aspect::commands);
        continue;
      }
      std::visit(
          [&]<typename T>(const T& left) { this->compare(left, *right_.cursor.template as<T>()); },
          left_.cursor.event());
      // After any difference, all later times may be off.
      note_time(first_.empty() && left_.cursor.time() != right_.cursor.time());
      if (left_.cursor.as<event::End>() != nullptr) return result();
    }
  }

 private:
  struct Tally {
    Number operations = 0;
    std::pair<Number, Number> latest;  // process and operation
  };

  void note(Aspect aspect, const std::string& detail = "") {
    const Cursor& here = rank_of(left_.cursor) == Rank::end ? right_.cursor : left_.cursor;
    Tally& tally = tallies_.at(static_cast<std::size_t>(aspect));
    const std::pair place(here.process(), here.operation());
    if (std::exchange(tally.latest, place) != place || tally.operations == 0) ++tally.operations;
    if (!first_.empty()) return;
    first_ = fmt::format("first difference, in {}", aspect_names.at(std::size_t(aspect)));
    if (aspect != Aspect::board && aspect != Aspect::ending) {
      first_ += fmt::format(", at operation {}", here.operation());
    }
    if (here.process() > 1) first_ += fmt::format(" of process {}", here.process());
    first_ += detail.empty() ? ":\n" : ": " + detail + "\n";
    for (const auto& [mark, cursor] : {std::pair('<', &left_.cursor), {'>', &right_.cursor}}) {
      const std::optional<Number> time = cursor->time();
      first_ += fmt::format("{} {}{}\n", mark, time ? fmt::format("{} ns: ", *time / 1000) : "",
                            cursor->text());
    }
  }

  void note_time(bool differs) {
    if (differs && !ignore_time_) note(Aspect::timing);
  }

  // False if their shapes differ.
  bool compare_data(Aspect aspect, const event::Operand& left, const event::Operand& right) {
    const auto shape = [](const event::Operand& it) {
      return std::tuple(it.layout.row_bytes, it.layout.pitch_bytes, it.layout.rows, it.type,
                        it.mapped < it.layout.extent());
    };
    if (shape(left) != shape(right)) return false;
    if (left.layout.extent() == 0) return true;
    if (const auto found =
            recording::compare(left, left_.cursor.bytes(left), right_.cursor.bytes(right))) {
      note(aspect,
           fmt::format("element {} of {} is {} against {}{}", found->index, left.name,
                       element_text(left.type, found->left), element_text(left.type, found->right),
                       found->elements == 1
                           ? ""
                           : fmt::format(", and {} more differ", found->elements - 1)));
    }
    return true;
  }

  void compare(const event::Board& left, const event::Board& right) {
    if (left.family != right.family) note(Aspect::board);
  }

  template <typename Access>
    requires std::is_same_v<Access, event::Write> || std::is_same_v<Access, event::Read>
  void compare(const Access& left, const Access& right) {
    if (left.offset != right.offset || left.bytes != right.bytes) return note(Aspect::commands);
    if (left_.cursor.process() != right_.cursor.process()) {
      return note(Aspect::commands, fmt::format("process {} against process {}",
                                                left_.cursor.process(), right_.cursor.process()));
    }
    if (left.value == right.value) return;
    note(std::is_same_v<Access, event::Read> ? Aspect::outputs : Aspect::commands);
  }

  void compare(const event::Start& left, const event::Start& right) {
    if (left.function != right.function || !compare_data(Aspect::inputs, left.x, right.x) ||
        !compare_data(Aspect::inputs, left.y, right.y) ||
        !compare_data(Aspect::inputs, left_.cursor.table(), right_.cursor.table())) {
      note(Aspect::commands);
    }
  }

  void compare(const event::Finish& left, const event::Finish& right) {
    if (left.data != right.data && !left.bus_error && !right.bus_error) {
      compare_data(Aspect::outputs, left_.cursor.output(), right_.cursor.output());
    }
    const auto answer = [](const event::Finish& it) {
      return std::tie(it.data, it.interrupt, it.scale, it.bus_error);
    };
    if (answer(left) != answer(right)) note(Aspect::outputs);
    note_time(left.cycles != right.cycles);
  }

  void compare(const event::Launch& left, const event::Launch& right) {
    if (left.kernel != right.kernel || shape_of(left) != shape_of(right)) note(Aspect::commands);
  }

  void compare(const event::Span& left, const event::Span& right) {
    const auto what = [](const Cursor& cursor, const event::Span& it) {
      const bool is_task = it.lane == event::Span::Lane::task;
      return std::tuple(it.core, it.lane, it.amount,
                        is_task ? event::Text() : cursor.place(it).builtin);
    };
    if (what(left_.cursor, left) != what(right_.cursor, right)) note(Aspect::commands);
    note_time(left.duration != right.duration);
  }

  void compare(const event::Return& left, const event::Return& right) {
    if (std::exchange(left_.instructions, 0) != std::exchange(right_.instructions, 0)) {
      note(Aspect::commands, "the cores ran other instructions");
    }
    if (left.stopped != right.stopped) note(Aspect::outputs);
    note_time(left.duration != right.duration);
  }

  void compare(const event::Copy& left, const event::Copy& right) {
    if (left.path != right.path || left.bytes != right.bytes) return note(Aspect::commands);
    if (left.data != right.data) {
      note(left.path == event::Copy::Path::to_host ? Aspect::outputs : Aspect::inputs);
    }
    note_time(left.duration != right.duration);
  }

  void compare(const event::End& left, const event::End& right) {
    compare_inputs_of_soc();
    if (left.status != right.status) note(Aspect::ending);
  }

  void compare_inputs_of_soc() {
    if (const auto found = left_.cursor.soc().take_difference_in_inputs(right_.cursor.soc()))
      note(Aspect::inputs, *found);
  }

  void compare(const event::Access& left, const event::Access& right) {
    compare_inputs_of_soc();
    if (left.device != right.device || left.offset != right.offset || left.bytes != right.bytes)
      note(Aspect::commands);
  }

  void compare(const event::Done& left, const event::Done& right) {
    if (left.data != right.data) {
      note(Aspect::outputs, left_.cursor.soc()
                                .difference_in_outputs(right_.cursor.soc())
                                .value_or("the registers gave other values"));
    }
    if (const auto found = left_.cursor.soc().difference_in_interrupts(right_.cursor.soc()))
      note(Aspect::outputs, *found);
    note_time(left.cycles != right.cycles);
  }

  // The cursors take the others in.
  template <typename Other>
    requires(!std::is_same_v<Other, event::Write> && !std::is_same_v<Other, event::Read>)
  void compare(const Other& /*left*/, const Other& /*right*/) {}

  [[nodiscard]] Comparison result() const {
    if (left_.cursor.process() == 0 && right_.cursor.process() == 0) {
      throw Error("there is nothing to compare: neither {} nor {} has used a device",
                  left_.cursor.path(), right_.cursor.path());
    }
    if (first_.empty()) {
      return {true, fmt::format("equal{}: {}\n", ignore_time_ ? " but for time" : "",
                                counted(left_.operations, "operation"))};
    }
    std::string text = first_;
    for (const auto& [mark, side] : {std::pair('<', &left_), {'>', &right_}}) {
      text += fmt::format("{} {} has {}\n", mark, side->cursor.path(),
                          counted(side->operations, "operation"));
    }
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      if (tallies_[i].operations == 0) continue;
      const bool once = Aspect(i) == Aspect::board || Aspect(i) == Aspect::ending;
      text += fmt::format("they differ in {}{}\n", aspect_names[i],
                          once ? "" : " at " + counted(tallies_[i].operations, "operation"));
    }
    return {false, text};
  }

  Side left_, right_;
  bool ignore_time_;
  std::string first_;
  std::array<Tally, aspect_names.size()> tallies_{};
};

}  // namespace

Comparison compare(const std::filesystem::path& left, const std::filesystem::path& right,
                   bool ignore_time) {
  return Comparer(left, right, ignore_time).run();
}

}  // namespace presil::recording
