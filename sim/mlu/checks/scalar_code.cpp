// What checked kernel code tells the checks, besides its plain accesses. kernel_abi.h has the
// contracts.
#include <fmt/core.h>

#include "models/mlu/core/entry.h"
#include "sim/mlu/checks/bounds.h"
#include "sim/mlu/checks/checks.h"

namespace presil::mlu {
namespace {

// Calls work(core, checks), unless the launch is unchecked.
template <typename Work>
[[gnu::always_inline]] inline void tell(Work work) {
  enter([&](Core& core) {
    if (core.is_checked()) work(core, *Checks::running.checks);
    return 0;
  });
}

// The same, but not for a memory core that computes on junk.
template <typename Work>
[[gnu::always_inline]] inline void blame(Work work) {
  tell([&](Core& core, Checks& checks) {
    if (!core.has_read_junk()) work(core, checks);
  });
}

std::string_view subject_of(Decision decision) {
  switch (decision) {
    case Decision::branch:
      return "a branch";
    case Decision::address:
      return "an address";
    case Decision::output:
      return "what printf prints";
  }
  return {};
}

Finding describe(Undefined what, std::int64_t operand, std::uint64_t width) {
  Finding finding{.kind = Kind::undefined};
  if (what == Undefined::shift) {
    finding.message = fmt::format("a value of {} bits is shifted by {}", width, operand);
    finding.fix = fmt::format("keep the distance from 0 to {}, or use a wider type", width - 1);
  } else if (what == Undefined::division_by_zero) {
    finding.message = "an integer division by zero";
  } else if (what == Undefined::constant) {
    finding.message = "arithmetic on constants divides by zero or shifts too far";
  } else {
    finding.message = fmt::format("the division of {} by -1 overflows", operand);
  }
  return finding;
}

}  // namespace
}  // namespace presil::mlu

using namespace presil::mlu;

void presil_mlu_decides(Decision decision, UnwrittenOrigin origin) {
  blame([=](Core& core, Checks& checks) {
    checks.unwritten().decides(core, subject_of(decision), origin);
  });
}

// A memory core's stores to GDRAM are dropped, and it has no NRAM. It shares its SRAM. Its other
// wild accesses to GDRAM and SRAM are warnings, since shipped kernels make them.
void* presil_mlu_unwritten_address(const void* address, std::uint64_t bytes, std::uint64_t is_store,
                                   UnwrittenOrigin origin) {
  return enter([=](Core& core) {
    const Object* const object = core.machine().memory().find(word(address));
    const bool harms_others = is_store != 0 && object != nullptr && object->space == Space::sram;
    const bool is_excused = core.has_read_junk() && !harms_others;
    const bool is_shared =
        object != nullptr && (object->space == Space::gdram || object->space == Space::sram);
    if (core.is_checked() && (!is_excused || is_shared)) {
      Checks::running.checks->unwritten().decides(
          core, subject_of(Decision::address), origin,
          is_excused ? presil::Severity::warning : presil::Severity::error);
    }
    return core.machine().sink(bytes);
  });
}

void presil_mlu_padding(const void* address, const std::uint64_t* padding) {
  tell([=](Core&, Checks& checks) {
    for (const std::uint64_t* gap = padding; gap[1] != 0; gap += 2) {
      checks.unwritten().write(
          {word(address) + static_cast<std::int64_t>(gap[0]), static_cast<std::int64_t>(gap[1])});
    }
  });
}

void presil_mlu_local(const void* begin, std::uint64_t bytes, const char* name) {
  tell([=](Core& core, Checks& checks) {
    checks.locals().add(core, {word(begin), static_cast<std::int64_t>(bytes)}, name);
  });
}

void presil_mlu_leave(const void* limit) {
  tell([=](Core& core, Checks& checks) { checks.locals().remove_below(core, word(limit)); });
}

void presil_mlu_overrun(std::int64_t offset, std::uint64_t bytes, std::uint64_t is_store,
                        std::uint64_t variable_bytes, const char* name) {
  blame([=](Core& core, Checks& checks) {
    const Access access{nullptr, {offset, static_cast<std::int64_t>(bytes)}, is_store != 0};
    report(checks.sink(), core,
           overrun(access, nullptr, {0, static_cast<std::int64_t>(variable_bytes)}, name));
  });
}

void presil_mlu_undefined(Undefined what, std::int64_t operand, std::uint64_t width) {
  blame([=](Core& core, Checks& checks) {
    report(checks.sink(), core, describe(what, operand, width));
  });
}
