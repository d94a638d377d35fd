#include "sim/board/checks/inherited_activation.h"

#include <algorithm>

namespace presil::fpga {
namespace {

std::ptrdiff_t common_frames(const Origin& one, const Origin& other) {
  return std::ranges::count_if(one.stack(), [&](std::uintptr_t frame) {
    return std::ranges::count(other.stack(), frame) != 0;
  });
}

}  // namespace

void InheritedActivation::on_write(std::uint32_t offset, std::uint64_t value,
                                   const Origin& origin) {
  const Register* written = find_register(interface_, offset);
  if (written == nullptr || written->offset != offset) return;
  if (offset == offset_of("ACTIVATION")) latest_write_ = {value, origin};
  if (written->access != Access::command) return;
  if (written->block == Block::depthwise) return check(origin);
  other_command_ = {latest_write_.activation, origin};
}

void InheritedActivation::check(const Origin& depthwise) const {
  const std::uint64_t type = Place("ACTIVATION.type").field.of(latest_write_.activation);
  if (type == 0 || type >= activation_names.size()) return;
  if (latest_write_.activation != other_command_.activation) return;
  const Origin& write = latest_write_.origin;
  if (common_frames(write, other_command_.origin) <= common_frames(write, depthwise)) return;
  report_({.kind = Kind::bad_register,
           .severity = Severity::warning,
           .rule = "inherited activation",
           .message = fmt::format("this depthwise command applies {}, which the code of an earlier "
                                  "operation left in ACTIVATION (0x090)",
                                  activation_names[type]),
           .fix = "write ACTIVATION for each command, or its result depends on the layer before it",
           .others = {write.labelled("ACTIVATION was last written")}});
}

}  // namespace presil::fpga
