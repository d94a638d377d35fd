#include "sim/board/checks/last_writes.h"

namespace presil::fpga {

void LastWrites::on_write(std::uint32_t offset, const Origin& origin) {
  origins_.at(offset / register_bytes) = origin;
}

void LastWrites::explain(Finding& finding) const {
  if (finding.kind != Kind::bad_register) return;
  for (const Register& parameter : registers) {
    if (!parameter.is_on(interface_) || parameter.access != Access::read_write) continue;
    if (!finding.rule.starts_with(fmt::format("{}.", parameter.name))) continue;
    const std::optional<Origin>& origin = origins_.at(parameter.offset / register_bytes);
    if (origin) {
      finding.others.push_back(
          origin->labelled(fmt::format("{} was last written", parameter.name)));
    } else {
      finding.others.push_back({fmt::format("{} has never been written", parameter.name)});
    }
  }
}

}  // namespace presil::fpga
