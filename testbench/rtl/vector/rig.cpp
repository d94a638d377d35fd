#include "testbench/rtl/vector/rig.h"

#include <fmt/core.h>

#include "models/boards/catalog.h"
#include "sim/mlu/runtime/chip_file.h"
#include "testbench/support/run.h"

namespace presil::rtl::test {
namespace {

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

mlu::Chip chip_of(const std::string& name, std::size_t nram_bytes) {
  mlu::Chip chip = mlu::read_chip(find_board(name == "mlu200" ? "mlu270" : "mlu370"));
  chip.nram_bytes = nram_bytes;
  return chip;
}

}  // namespace

Rig::Rig(const std::string& name, const StallPlan& plan, std::size_t nram_bytes)
    : RandomCalls(chip_of(name, nram_bytes), RandomCalls::Builtins::of_any_chip),
      harness(load_plugin(variable("PRESIL_RTL_DESIGNS", presil::test::built("lib")) + "/rtl-" +
                          name + ".so"),
              plan, 1000) {
  harness.simulation.coverage_folder = variable("PRESIL_RTL_COVERAGE");
}

Call Rig::plain_call(const mlu::Builtin& builtin, mlu::Arguments arguments) {
  const auto third = static_cast<std::int64_t>(chip.nram_bytes / 3 / sizeof(Line) * sizeof(Line));
  arguments.a += mlu::word(nram.data());
  if (builtin.b == mlu::Operand::vector) arguments.b += mlu::word(nram.data()) + third;
  arguments.dst += mlu::word(nram.data()) + 2 * third;
  return encoded(builtin, arguments).value();
}

std::string Rig::check(const Call& call) {
  const Encoded& e = call.encoded;
  lockstep_.predict(bound(call), call.arguments, e);
  const VectorHarness::Result result = harness.run(
      {{&e.instruction, 1}, window_of(e.dst), window_of(e.a), window_of(e.b), e.elements});
  cycles += result.cycles;
  if (result.stray_read || result.stray_write ||
      std::int64_t(result.bytes_written) != e.dst.bytes) {
    return describe(call) + ": a stray access, or the wrong number of bytes written";
  }
  const auto when_written = [](std::size_t offset) { return fmt::format("at byte {}", offset); };
  const auto message = lockstep_.compare(*call.builtin, call.arguments, e, when_written);
  return message ? describe(call) + ": " + *message : "";
}

std::uint64_t Rig::stream(const std::vector<Call>& calls) {
  std::vector<Instruction> instructions;
  std::uint64_t elements = 0;
  for (const Call& call : calls) {
    instructions.push_back(call.encoded.instruction);
    elements += call.encoded.elements;
  }
  const Window all = all_of_nram();
  return harness.run({instructions, all, all, {}, elements}).cycles;
}

}  // namespace presil::rtl::test
