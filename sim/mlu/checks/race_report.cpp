// What a finding says of a race.
#include <fmt/core.h>

#include "sim/mlu/checks/messages.h"
#include "sim/mlu/checks/races.h"

namespace presil::mlu {

void Races::report_clash(const Event& event, const Clash& clash) {
  const Touch now = order_.touch(event.core, event.site, event.route, event.mode);
  const Touch& earlier = clash.earlier;
  const bool streams = earlier.same_task(now);
  const bool is_warning = clash.same_value || clash.is_likely_ordered;
  const auto [known, added] = reported_.try_emplace({now.site, earlier.site, streams, is_warning});
  Finding& finding = known->second;
  if (added) {
    const Object& object = event.object;
    const Site& other = sites_[earlier.site];
    const std::string mine =
        fmt::format("{}: {} {} {}", event.core.name(), builtin_name(sites_[now.site].builtin),
                    verb_of(now.mode), bytes_of(object, clash.begin, clash.end));
    const std::string who =
        streams ? fmt::format("an earlier {}",
                              other.builtin != nullptr ? other.builtin->name : "plain access")
                : order_.name_of_core(earlier, now);
    finding = {
        .kind = streams ? Kind::stream_race : Kind::core_race,
        .severity = is_warning ? Severity::warning : Severity::error,
        .rule = fmt::format("{} {}", earlier.site, is_warning),
        .message = fmt::format("{}, which {} {}{} no {} between", mine, who, verb_of(earlier.mode),
                               clash.same_value ? " too, with the same value and" : " with",
                               streams ? "sync" : "barrier"),
        .fix = clash.same_value ? "let one core store it" : order_.remedy(earlier, now),
        .stack = event.core.stack(),
        .others = {
            {fmt::format("{} {} them here", builtin_name(other.builtin), verb_of(earlier.mode)),
             other.stack}}};
    finding.causes = {fmt::format("site {}", earlier.site)};
    if (!streams || is_async(now.route)) finding.causes.push_back(fmt::format("site {}", now.site));
    if (!streams) {
      finding.causes.push_back(
          fmt::format("{} after barrier {}", cause_of(object), order_.barriers_passed(event.core)));
    }
    add_lifetime(finding, object);
  }
  report_again(sink_, event.core, finding);
}

}  // namespace presil::mlu
