#include "sim/mlu/rtl/choice.h"

#include <charconv>

#include "sim/rtl/plugin/design.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::rtl {

const Plugin& chosen_vector_plugin(std::optional<mlu::Generation> generation,
                                   const Settings& settings) {
  const bool mlu200 = generation == mlu::Generation::mlu200;
  const char* const own = mlu200 ? "rtl-mlu200.so" : "rtl-mlu300.so";
  const std::string path =
      settings.rtl.design.empty() ? (install_root() / "lib" / own).string() : settings.rtl.design;
  const Plugin& plugin = load_plugin(path);
  if (!plugin.is_vector_unit()) {
    throw Error(
        "{} was built for an FPGA board; {}", path,
        generation ? "for an MLU, give `presil rtl build` its --board" : "name that with --board");
  }
  if (generation && plugin.mlu200 >= 0 && (plugin.mlu200 != 0) != mlu200) {
    throw Error(
        "{} was built with Mlu200 = {}, but this chip needs {:d}; give `presil rtl build` the same "
        "--board",
        path, plugin.mlu200, mlu200);
  }
  return plugin;
}

std::vector<NumberRange> parse_cores(std::string_view text) {
  std::vector<NumberRange> ranges;
  for (const char *at = text.begin(), *end = text.end();; ++at) {
    const auto number = [&](std::uint64_t& value) {
      const auto [stop, error] = std::from_chars(at, end, value);
      at = stop;
      return error == std::errc();
    };
    NumberRange& range = ranges.emplace_back();
    bool good = number(range.first);
    range.last = range.first;
    if (std::string_view(at, end).starts_with("..")) {
      at += 2;
      good = good && number(range.last) && range.first <= range.last;
    }
    if (!good || (at != end && *at != ',')) {
      throw Error("--waves-cores takes cores and ranges, such as 0,4..7, not '{}'", text);
    }
    if (at == end) return ranges;
  }
}

void require_traced_cores(const mlu::Chip& chip, const Settings& settings) {
  const std::uint64_t cores = chip.clusters * mlu::cores_per_cluster;
  for (const NumberRange& range : settings.waves.cores) {
    if (range.last < cores) continue;
    throw Error("--waves-cores: {} has cores 0 to {}, and no {}", chip.name, cores - 1, range.last);
  }
}

}  // namespace presil::rtl
