#include "models/mlu/core/entry.h"

#include <sys/time.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

using namespace presil::mlu;

CoreState* presil_mlu_core = nullptr;

void presil::mlu::called_from_host() {
  std::fputs("presil: host code has called a BANG C builtin; only a kernel may\n", stderr);
  std::abort();
}

namespace {

// Shipped kernels clamp a count that they never set, so the builtin runs if it can. If the junk
// makes it impossible, one finding is enough.
void execute_with_unwritten_argument(Core& core, const Machine::Bound& bound, Arguments& call) {
  const bool is_reported = core.assignment().checker->unwritten_argument(core, *bound.builtin);
  try {
    bound.execute(core, bound, call);
  } catch (const presil::FinalFinding&) {
    if (!is_reported) throw;
  }
}

}  // namespace

std::uint32_t presil_mlu_call(std::uint32_t id, ...) {
  std::va_list words;
  va_start(words, id);
  const std::uint32_t result = enter([&](Core& core) {
    const Machine::Bound& bound = core.machine().bound(id);
    Arguments call;
    for (const auto field : bound.builtin->fields) call.*field = va_arg(words, Arguments::Word);
    core.called = bound.builtin;
    core.call = &call;
    core.result_origin = 0;
    if (core.argument_origin == 0 || !core.is_checked()) [[likely]] {
      bound.execute(core, bound, call);
    } else {
      execute_with_unwritten_argument(core, bound, call);
    }
    core.operand_origin = core.argument_origin = 0;
    if (core.budget <= 0) core.yield();
    return static_cast<std::uint32_t>(call.result);
  });
  va_end(words);
  return result;
}

void presil_mlu_poll() {
  enter([](Core& core) {
    core.yield();
    return 0;
  });
}

bool presil_mlu_is_dram(const void* address) {
  return enter([=](const Core& core) {
    const auto at = reinterpret_cast<std::uintptr_t>(address);
    return at >= core.dram_begin && at < core.dram_begin + core.dram_bytes;
  });
}

// The compiler sends a kernel's gettimeofday here.
extern "C" int presil_mlu_time(timeval* time, void*) {
  return enter([=](Core& core) {
    core.record({});
    const auto microseconds = static_cast<std::int64_t>(core.worked() / 1'000'000);
    *time = {microseconds / 1'000'000, microseconds % 1'000'000};
    return 0;
  });
}
