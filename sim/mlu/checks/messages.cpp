#include "sim/mlu/checks/messages.h"

#include <fmt/format.h>

namespace presil::mlu {

std::string_view builtin_name(const Builtin* builtin) {
  return builtin != nullptr ? std::string_view(builtin->name) : "a plain access";
}

std::string describe_access(const Access& access, const Builtin* builtin) {
  const Region& region = access.region;
  const std::string size = region.segments() == 1 ? fmt::format("{} bytes", region.bytes)
                                                  : fmt::format("{} segments of {} bytes",
                                                                region.segments(), region.bytes);
  return fmt::format("{} {} {}{}", builtin_name(builtin), access.write ? "writes" : "reads", size,
                     builtin != nullptr ? fmt::format(" (its {})", access.operand) : "");
}

std::string excess(const Region& region, std::int64_t begin, std::int64_t bytes) {
  const std::int64_t offset = region.low() - begin;
  return offset < 0 ? fmt::format("starting {} bytes before", -offset)
                    : fmt::format("at offset {}, ending {} bytes past", offset,
                                  region.high() - begin - bytes);
}

std::string name_of(const Object& object) {
  if (object.variable != nullptr) {
    return fmt::format("'{}' ({} bytes of {})", object.variable->name, object.bytes,
                       name_of(object.space));
  }
  if (object.space == Space::stack) return "the core's stack";
  return fmt::format("a buffer of {} bytes in {}", object.bytes, name_of(object.space));
}

std::string bytes_of(const Object& object, std::uintptr_t begin, std::uintptr_t end) {
  const std::uintptr_t first = begin - word(object.begin);
  if (object.space == Space::stack) return fmt::format("{} bytes of a local array", end - begin);
  if (end - begin == 1) return fmt::format("byte {} of {}", first, name_of(object));
  return fmt::format("bytes {}..{} of {}", first, first + (end - begin) - 1, name_of(object));
}

std::string cause_of(const Object& object) {
  return object.variable != nullptr ? fmt::format("variable {}", fmt::ptr(object.variable))
                                    : fmt::format("buffer {}", fmt::ptr(object.begin));
}

void add_lifetime(Finding& finding, const Object& object) {
  if (!object.allocated.empty()) finding.others.push_back({"allocated here", object.allocated});
  if (!object.freed.empty()) finding.others.push_back({"freed here", object.freed});
}

}  // namespace presil::mlu
