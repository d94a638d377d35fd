#include "sim/mlu/checks/bounds.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/mlu/checks/messages.h"

namespace presil::mlu {
namespace {

// The usual slips, where the access would fit without them.
std::string likely_cause(const Builtin& builtin, const Access& access, const Object& object) {
  Region fewer = access.region;
  if (fewer.count > 1 && std::ranges::count(builtin.fields, &Arguments::segnum) != 0) {
    --fewer.count;
    if (is_inside(object, fewer)) return "segnum is the number of segments minus 1";
  }
  if (builtin.shape == Shape::fill && builtin.b == Operand::scalar) {
    return fmt::format("the value's type, {}, sets the width of each element",
                       name_of(builtin.type));
  }
  if (access.in_lines && access.element > 1 && access.region.segments() == 1 &&
      access.region.bytes / access.element ==
          word(object.begin + object.bytes) - access.region.begin) {
    return "counts are in elements, not in bytes";
  }
  return "";
}

// Returns false if the access is to neither a constant nor the margin after one.
bool report_near_constant(const Sink& sink, const Core& core, const Access& access,
                          const Builtin* builtin) {
  const Constant constant = core.machine().constant_before(access.region.begin);
  const Region bytes{word(constant.begin), static_cast<std::int64_t>(constant.bytes)};
  const std::int64_t margin_end = bytes.high() + std::int64_t{constant_margin_bytes};
  if (constant.begin == nullptr || access.region.begin >= margin_end) return false;
  if (access.write) {
    throw FinalFinding({.kind = Kind::wrong_space,
                        .message = describe_access(access, builtin) + " in a constant"});
  }
  Finding finding = overrun(access, builtin, bytes, "a constant");
  if (access.region.high() > margin_end) throw FinalFinding(std::move(finding));
  report(sink, core, std::move(finding));
  return true;
}

}  // namespace

void report_stray(const Sink& sink, const Core& core, const Access& access,
                  const Builtin* builtin) {
  const Memory& memory = core.machine().memory();
  const Region& region = access.region;
  const Object* const object = memory.find(region.begin);
  if (object == nullptr) {
    if (report_near_constant(sink, core, access, builtin)) return;
    throw FinalFinding(
        {.kind = Kind::bad_address,
         .message = fmt::format("{} at {:#x}, which is not device memory",
                                describe_access(access, builtin),
                                static_cast<std::uint64_t>(region.begin)),
         .fix =
             "give kernels pointers from cnrtMalloc, not host pointers, or look for a wild index"});
  }

  const std::string where =
      object->live ? excess(region, word(object->begin), static_cast<std::int64_t>(object->bytes))
                   : "after cnrtFree, in";
  Finding finding{.kind = object->live ? Kind::out_of_bounds : Kind::use_after_free,
                  .rule = access.operand != nullptr ? access.operand : "plain access",
                  .message = fmt::format("{} {} {}", describe_access(access, builtin), where,
                                         name_of(*object))};
  if (!memory.harmless(region.low(), region.high() - region.low())) {
    throw FinalFinding({.kind = finding.kind, .message = finding.message});
  }
  add_lifetime(finding, *object);
  finding.causes = {cause_of(*object) + (region.low() < word(object->begin) ? " start" : "")};
  if (builtin != nullptr && object->live) finding.fix = likely_cause(*builtin, access, *object);
  report(sink, core, std::move(finding));
}

Finding overrun(const Access& access, const Builtin* builtin, const Region& bytes,
                std::string_view variable) {
  return {.kind = Kind::out_of_bounds,
          .rule = "local variable",
          .message =
              fmt::format("{} {} {} ({} bytes)", describe_access(access, builtin),
                          excess(access.region, bytes.begin, bytes.bytes), variable, bytes.bytes)};
}

}  // namespace presil::mlu
