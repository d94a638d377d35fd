// Apart from make_core, so that the presil program does not link the models.
#include "sim/rtl/adapter/engine_choice.h"

#include "sim/rtl/plugin/design.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::rtl {

const Plugin& chosen_plugin(const fpga::Params& params, const Settings& settings) {
  const bool int8 = params.interface == fpga::Interface::v2_int8;
  const char* const own = int8 ? "rtl-int8.so" : "rtl-fp16.so";
  const std::string path =
      settings.rtl.design.empty() ? (install_root() / "lib" / own).string() : settings.rtl.design;
  const Plugin& plugin = load_plugin(path);
  if (plugin.is_vector_unit()) {
    throw Error("{} is an MLU's vector unit, and {} is an FPGA board", path, settings.board.path);
  }
  const auto require = [&](const char* name, std::int64_t built, std::int64_t wanted) {
    if (built < 0 || built == wanted) return;
    throw Error(
        "{} was built with {} = {}, but the board {} needs {}; give `presil rtl build` the same "
        "--board",
        path, name, built, settings.board.path, wanted);
  };
  require("DataWidth", plugin.bus_bits, params.dma.bus_bits);
  require("BurstBeats", plugin.burst_beats, params.dma.burst_beats);
  require("BurstsInFlight", plugin.bursts_in_flight, params.dma.bursts_in_flight);
  require("Int8", plugin.int8, int8 ? 1 : 0);
  return plugin;
}

}  // namespace presil::rtl
