// The ways in which a kernel gives up: assert, abort, exit, and a function that fails to return.
#include <fmt/core.h>

#include "models/mlu/core/entry.h"

namespace presil::mlu {
namespace {

// A memory core that has read NRAM may have come here by junk, and shipped kernels let it.
[[noreturn]] void give_up(Core& core, const std::string& reason) {
  if (!core.has_read_junk()) throw FinalFinding({.kind = Kind::protocol, .message = reason});
  if (core.is_checked()) {
    core.assignment().checker->found(
        core,
        {.kind = Kind::protocol,
         .severity = Severity::warning,
         .rule = "memory core",
         .message = reason + " after a read of NRAM, which this core lacks; only its task ends",
         .fix = "guard the code with __is_ipu()"});
  }
  core.end_task();
}

}  // namespace
}  // namespace presil::mlu

using namespace presil;
using namespace presil::mlu;

// The compiler sends the C library's functions here.
extern "C" {

void presil_mlu_assert(const char* condition, const char*, unsigned, const char*) {
  enter([=](Core& core) -> int {
    give_up(core, fmt::format("the assertion '{}' failed", condition));
  });
}

void presil_mlu_abort() {
  enter([](Core& core) -> int { give_up(core, "the kernel aborted"); });
}

void presil_mlu_exit(int status) {
  enter([=](Core& core) -> int {
    if (status == 0) core.end_task();
    give_up(core, fmt::format("the kernel exited with {}", status));
  });
}

void presil_mlu_missing_return() {
  enter([](Core& core) {
    if (core.has_read_junk()) return 0;
    Finding finding{.kind = Kind::undefined,
                    .rule = "return",
                    .message = "a function reaches its end and returns no value",
                    .fix = "return a value on every path, or make the function void"};
    if (!core.is_checked()) throw FinalFinding(std::move(finding));
    core.assignment().checker->found(core, std::move(finding));
    return 0;
  });
}
}
