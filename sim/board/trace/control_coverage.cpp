#include "sim/board/trace/control_coverage.h"

#include <fmt/core.h>

#include "models/fpga/engines.h"

namespace presil::fpga {
namespace {

using Names = std::initializer_list<std::string_view>;

Reporter::Counter& counter_of(Reporter& reporter, std::string_view group, std::string_view bin) {
  return reporter.counter("coverage", fmt::format("{}: {}", group, bin), "hits");
}

}  // namespace

void ControlCoverage::declare_bins(Reporter& reporter) {
  for (const auto bin :
       Names{"reset values at power-on", "each bit read back both ways", "each byte strobe alone",
             "strobes with gaps", "no strobe", "narrow writes", "offsets with no register",
             "writes to read-only registers", "accesses with an interrupt unread"}) {
    counter_of(reporter, "registers", bin);
  }
  for (const auto place : Names{"source", "x", "y", "output"}) {
    for (const auto response : Names{"SLVERR", "DECERR"}) {
      for (const auto part : Names{"start", "middle", "end"}) {
        counter_of(reporter, "errors", fmt::format("{} at the {} of {}", response, part, place));
      }
    }
  }
  counter_of(reporter, "errors", "in the first of two commands");
  counter_of(reporter, "errors", "in the second of two commands");
  for (const EngineInfo& engine : rtl_engines) {
    const auto declare = [&](std::string_view group, Names bins) {
      for (const auto bin : bins)
        counter_of(reporter, group, fmt::format("{}, {}", engine.name, bin));
    };
    declare("sizes", {"over 65,536 elements", "across a high address bit"});
    declare("polls", {"each cycle around the end", "each cycle around the end with a bit unread",
                      "commanded again with its bit unread"});
    declare("overlaps", {"other command before the first read", "other command while reading",
                         "other command while writing", "other command after the last response",
                         "other command in each cycle around the end", "other registers written"});
    declare("resets",
            {"before the first read", "while reading", "while writing", "after the last response",
             "with the other engine waiting", "with an interrupt and an error unread"});
  }
}

void ControlCoverage::hit(std::string_view group, std::string_view bin) {
  if (reporter_.settings().digests) ++counter_of(reporter_, group, bin);
}

}  // namespace presil::fpga
