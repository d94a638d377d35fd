#include "sim/session/leaks.h"

#include <fmt/core.h>

#include <map>

namespace presil {

std::vector<Finding> leak_findings(const std::vector<Leak>& in_order_of_allocation,
                                   const std::string& fix) {
  struct Site {
    const Leak* first;
    std::size_t buffers = 0;
    std::uint64_t bytes = 0;
  };
  std::vector<Site> sites;
  std::map<Stack, std::size_t> site_index;
  for (const Leak& leak : in_order_of_allocation) {
    const auto [entry, is_new] = site_index.try_emplace(leak.allocated, sites.size());
    if (is_new) sites.push_back({.first = &leak});
    Site& site = sites[entry->second];
    ++site.buffers;
    site.bytes += leak.bytes;
  }

  std::vector<Finding> findings;
  for (const Site& site : sites) {
    const std::string subject =
        site.buffers == 1 ? site.first->name + " was"
                          : fmt::format("{} buffers ({} bytes) were", site.buffers, site.bytes);
    findings.insert(findings.end(), site.buffers,
                    {.kind = Kind::leak,
                     .severity = Severity::warning,
                     .message = subject + " allocated here and never freed",
                     .fix = fix,
                     .stack = site.first->allocated,
                     .thread = site.first->thread});
  }
  return findings;
}

}  // namespace presil
