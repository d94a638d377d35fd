// Gives a recording's inputs to an engine, in the recorded order, and checks its answers.
//
// Each operation gets its recorded inputs, so a wrong result does not spread, and skipping one
// takes no computation.
#include <unistd.h>

#include <cstring>

#include "sim/board/player/player.h"
#include "traces/events/processes.h"
#include "traces/recording/reader.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/number_range.h"
#include "util/os/units.h"

namespace presil::fpga {
namespace {

using event::Number;

struct Totals {
  Number recorded = 0;  // operations, with the skipped ones
  Number replayed = 0;
  Number wrong = 0;
  Number cycles = 0;
  Number recorded_cycles = 0;
  bool met_range = false;  // the recording has an operation of --ops
};

// Of one board.
class Replay {
 public:
  Replay(const Params& params, Reporter& reporter, const event::Processes& processes,
         Totals& totals)
      : params_(params),
        reporter_(reporter),
        processes_(processes),
        totals_(totals),
        player_(params, reporter, true) {
    on(event::Process());
  }

  // True once the last operation of the range has finished.
  [[nodiscard]] bool done() const { return done_; }

  void on(const event::Process& process) {
    caller_is_chosen_ = chosen_.holds(processes_.current());
    player_.caller_is(process, caller_is_chosen_);
    if (player_.skipping() && caller_is_chosen_ && range_.first <= 1) player_.stop_skipping();
  }

  void on(const event::Write& write) {
    move_clock(write.time);
    const RegisterWrite access{std::uint32_t(write.offset), write.value,
                               std::uint32_t(write.bytes)};
    if (write.effect == event::Write::Effect::ignored) return player_.write_ignored(access);
    player_.write(access);
  }

  // What the result registers hold is checked as each operation finishes.
  void on(const event::Read& read) {
    move_clock(read.time);
    const std::uint64_t value = player_.read(read.offset, read.bytes);
    const Register* target = find_register(params_.interface, read.offset);
    if (value == read.value || !caller_is_chosen_ || target == nullptr ||
        target->access == Access::read_clears || target->access == Access::write_restarts ||
        (target->access == Access::read_only && wrong_)) {
      return;
    }
    mismatch(fmt::format("read {}", target->name),
             fmt::format("a read gave {}, but the recording has {:#x}",
                         describe_register(params_.interface, read.offset, value), read.value));
  }

  void on(const event::Memory& memory) {
    finish_into_answer();
    player_.memory().apply(memory);
  }

  void on(const event::OwnScale& own) { own_scale_ = own.scale; }

  void on(const event::Layer& layer) { table_ = {layer.table.layout.address, layer.table.mapped}; }

  void on(const event::ControlCheck& check) {
    if (!caller_is_chosen_ || !range_.holds(check.operation)) return;
    if (player_.skipping()) player_.stop_skipping();
    player_.check_control(check);
  }

  void on(const event::Start& start) {
    const std::optional<Number> own_scale = std::exchange(own_scale_, std::nullopt);
    const Player::Window table = std::exchange(table_, {});
    Operation& operation = player_.next_operation();
    if (operation.output != start.output.layout || operation.inputs()[0] != start.x.layout) {
      throw Error("board {} reads the registers of operation {} otherwise than the recording's did",
                  params_.name, start.number);
    }
    const bool is_chosen = player_.next_is_chosen();
    totals_.recorded += is_chosen ? 1 : 0;
    totals_.met_range |= range_.holds(start.number);
    operation.number = start.number;
    done_ = start.number > range_.last;
    if (done_) return;
    skipped_ = !is_chosen || (player_.skipping() && start.number < range_.first);
    if (skipped_) return player_.skip();
    if (player_.skipping()) player_.stop_skipping();

    operation_ = operation;
    output_ = start.output;
    output_.type = type_names[std::size_t(operation.output.type())];
    player_.own_scale_is(own_scale);
    const bool other_board = reporter_.settings().replay.on_other_board;
    player_.start(other_board ? params_.memory_latency_cycles : start.latency_cycles,
                  {{start.x.layout.address, start.x.mapped},
                   {start.y.layout.address, start.y.mapped},
                   table,
                   {start.output.layout.address, start.output.mapped}});
    ++totals_.replayed;
    running_ = true;
  }

  void on(const event::Finish& finish) {
    if (skipped_) return player_.skipped({finish.interrupt, finish.scale, finish.bus_error});
    finish_into_answer();
    player_.complete(result_);
    shift_ += (player_.cycles() - finish.cycles) * params_.period_ps();
    move_clock(finish.time);
    totals_.cycles += player_.cycles();
    totals_.recorded_cycles += finish.cycles;
    wrong_ = !check(finish);
    totals_.wrong += wrong_ ? 1 : 0;
    done_ = operation_.number >= range_.last;
  }

  void on(const auto& /*other*/) {}

 private:
  void move_clock(Number recorded) {
    if (!player_.skipping()) player_.move_clock(recorded + shift_);
  }

  // Memory must go on holding what the recording has, so the engine's output is kept apart.
  void finish_into_answer() {
    if (!std::exchange(running_, false)) return;
    std::byte* const place = player_.memory().at(output_.layout.address);
    answer_.assign(place, place + std::min(output_.mapped, output_.layout.extent()));
    result_ = player_.finish();
    std::swap_ranges(answer_.begin(), answer_.end(), place);
  }

  bool check(const event::Finish& recorded) {
    const std::string name = description_of(operation_);
    if (result_.bus_error != recorded.bus_error) {
      mismatch("bus error", fmt::format("{} met {} bus error, unlike the recording", name,
                                        result_.bus_error ? "a" : "no"));
      return false;
    }
    if (recorded.bus_error) return true;
    if (const auto difference = recording::compare(output_, answer_.data(),
                                                   player_.memory().at(output_.layout.address))) {
      const Type type = operation_.output.type();
      mismatch(
          fmt::format("data {}", operation_.layer ? std::string(name_of(operation_.layer->kind))
                                                  : work_of(operation_)),
          fmt::format("{}: element {} of the output, at {:#x}, is {}, but the recording has "
                      "{}; {} of {} differ",
                      name, difference->index, output_.layout.address + difference->offset,
                      element_of(type, difference->left).text(),
                      element_of(type, difference->right).text(), difference->elements,
                      operation_.rows.width * operation_.rows.count));
      return false;
    }
    return check(name, offset_of("INTERRUPT"), result_.interrupt, recorded.interrupt) &&
           check(name, offset_of("SCALE_PARAMETER"), result_.scale, recorded.scale);
  }

  bool check(const std::string& name, std::uint32_t offset, Number value, Number recorded) {
    if (value == recorded) return true;
    mismatch(fmt::format("result {}", offset),
             fmt::format("{} left {}, but the recording has {:#x}", name,
                         describe_register(params_.interface, offset, value), recorded));
    return false;
  }

  void mismatch(const std::string& rule, std::string message) {
    reporter_.report(
        {.kind = Kind::mismatch, .rule = "replay " + rule, .message = std::move(message)});
  }

  const Params& params_;
  Reporter& reporter_;
  const event::Processes& processes_;
  NumberRange range_ = reporter_.settings().replay.operations.numbers;
  NumberRange chosen_ = reporter_.settings().replay.processes.numbers;
  Totals& totals_;
  Player player_;
  Operation operation_;
  event::Operand output_;
  std::vector<std::byte> answer_;
  Result result_;
  std::optional<Number> own_scale_;  // of the operation that starts next
  Player::Window table_{};           // likewise
  Number shift_ = 0;  // from the recording's clock to this run's; it wraps when that is behind
  bool caller_is_chosen_ = false;
  bool skipped_ = false;  // the latest operation
  bool running_ = false;
  bool wrong_ = false;
  bool done_ = false;
};

void print(const Totals& totals, std::string_view engine) {
  write_all(STDERR_FILENO,
            fmt::format("presil: replayed {} on {}: {}; {} cycles, {}\n",
                        counted(totals.replayed, "operation"), engine,
                        totals.wrong == 0 ? "each answer is as recorded"
                                          : fmt::format("{} gave another answer", totals.wrong),
                        totals.cycles,
                        totals.cycles == totals.recorded_cycles
                            ? "as recorded"
                            : fmt::format("against {} recorded", totals.recorded_cycles)));
}

}  // namespace

void replay(const std::string& path, const Params& params, Reporter& reporter) {
  const Settings& settings = reporter.settings();
  const NumberRange chosen = settings.replay.processes.numbers;
  recording::Reader reader(path);
  Totals totals;
  std::optional<Replay> current;
  std::optional<Error> failure;
  event::Processes processes;
  try {
    for (bool more = true; more;) {
      const event::Event& event = reader.next();
      processes.take(event);
      if (std::holds_alternative<event::Board>(event)) {
        current.reset();
        if (processes.current() <= chosen.last)
          current.emplace(params, reporter, processes, totals);
      }
      if (current && !current->done()) std::visit([&](const auto& it) { current->on(it); }, event);
      const bool has_all = processes.count() >= chosen.last && (!current || current->done());
      more = !has_all && !std::holds_alternative<event::End>(event);
    }
  } catch (const Error& error) {
    failure = error;
  }
  if (totals.replayed != 0) print(totals, name_of(settings.engine));
  if (failure) throw Error("{}", failure->what());
  if (totals.replayed != 0) return;
  if (processes.count() < chosen.first) {
    throw Error("{} has only {}", path, counted(processes.count(), "process"));
  }
  if (totals.recorded == 0) throw Error("{} has no operation to replay", path);
  if (totals.met_range) {
    throw Error("none of --ops {} of {} is of --process {}", settings.replay.operations.text, path,
                settings.replay.processes.text);
  }
  throw Error("--ops {} is beyond the end of {}: it has {}", settings.replay.operations.text, path,
              counted(totals.recorded, "operation"));
}

}  // namespace presil::fpga
