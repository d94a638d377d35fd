#include "sim/board/checks/register_races.h"

#include <algorithm>

namespace presil::fpga {
namespace {

constexpr std::size_t max_threads_for_a_register = 256;

}  // namespace

void RegisterRaces::on_write(std::uint32_t offset, std::uint64_t value, const Origin& origin) {
  const Register* written = find_register(interface_, offset);
  if (written == nullptr || written->offset != offset) return;
  if (written->access == Access::command) on_command(engine_started_by(*written, value), origin);
  if (written->access == Access::read_write) on_parameter(history_of(*written), {value, origin});
}

void RegisterRaces::on_parameter(History& history, const Write& write) {
  std::erase_if(history.lost,
                [&](const Write& lost) { return lost.origin.has_thread_of(write.origin); });
  if (history.awaits_command && !history.latest.origin.has_thread_of(write.origin)) {
    if (history.lost.size() == max_threads_for_a_register) history.lost.erase(history.lost.begin());
    history.lost.push_back(history.latest);
  }
  history.latest = write;
  history.awaits_command = true;
}

void RegisterRaces::on_command(Engine engine, const Origin& origin) {
  bool reported = false;
  for (const Register& parameter : registers) {
    if (parameter.block != Block::shared && !uses_block(interface_, engine, parameter.block)) {
      continue;
    }
    History& history = history_of(parameter);
    history.awaits_command = false;
    const auto lost = std::ranges::find_if(
        history.lost, [&](const Write& it) { return it.origin.has_thread_of(origin); });
    if (lost == history.lost.end()) continue;
    if (lost->value != history.latest.value && !reported) {
      report(parameter, *lost, history.latest);
      reported = true;
    }
    history.lost.erase(lost);
  }
}

void RegisterRaces::report(const Register& which, const Write& own, const Write& other) {
  const auto was_set = [&](const Write& write, std::string_view verb) {
    return write.origin.labelled(fmt::format("{} was {} to {:#x}", which.name, verb, write.value));
  };
  const bool is_one_process = own.origin.thread().process == other.origin.thread().process;
  report_({.kind = Kind::thread_race,
           .severity = Severity::warning,
           .message = fmt::format(
               "this command uses {} ({:#05x}), which another {} changed after this one set it",
               which.name, which.offset, is_one_process ? "thread" : "process"),
           .fix = "hold one lock from an operation's first register write until its end",
           .others = {was_set(own, "set"), was_set(other, "changed")}});
}

}  // namespace presil::fpga
