#include "sim/board/soc/description/engines.h"

#include <cstring>

#include "sim/board/soc/description/layout.h"
#include "sim/rtl/plugin/design.h"
#include "util/codec/codec.h"
#include "util/os/files.h"
#include "util/os/process.h"
#include "util/os/temporary_folder.h"

namespace presil::soc_board {
namespace {

EngineKind engine_of(const DeviceEntry& device, EngineKind wanted) {
  if (!device.has_model()) return EngineKind::rtl;
  return device.has_rtl() ? wanted : EngineKind::model;
}

// Of --device-rtl NAME=FILE.
void take_design(const std::string& text, const Description& board, Settings& settings) {
  const std::size_t equals = text.find('=');
  const auto entry = std::ranges::find(board.devices, text.substr(0, equals), &DeviceEntry::name);
  if (equals == std::string::npos || entry == board.devices.end() || !entry->has_rtl()) {
    throw Error("--device-rtl takes NAME=FILE, for a device of {} that has `rtl`, not '{}'",
                settings.board.path, text);
  }
  const std::string library = std::filesystem::absolute(text.substr(equals + 1));
  if (rtl::load_plugin(library).bus_bits != rtl::Plugin::with_own_ports) {
    throw Error("{} was not built for a board of the family \"soc\"", library);
  }
  settings.soc.devices.at(entry - board.devices.begin()).design = library;
}

}  // namespace

void choose_engines(const Description& board, bool is_chosen, Settings& settings) {
  if (!is_chosen && !board.has_any_model()) settings.engine = EngineKind::rtl;
  for (const DeviceEntry& device : board.devices) {
    settings.soc.devices.push_back({engine_of(device, settings.engine)});
  }
  if (std::ranges::count(settings.soc.devices, settings.engine, &DeviceSettings::engine) != 0)
    return;
  constexpr std::array needs{"a `model`", "`rtl`", "both a `model` and `rtl`"};
  throw Error("--engine {} needs a device with {}, and {} has none", name_of(settings.engine),
              needs.at(static_cast<std::size_t>(settings.engine)), settings.board.path);
}

void prepare_engines(const Description& board, Settings& settings) {
  for (const std::string& text : settings.rtl.device_designs) take_design(text, board, settings);
  const bool counts_lines = settings.rtl.counts_coverage();
  for (std::size_t i = 0; i < board.devices.size(); ++i) {
    const DeviceEntry& entry = board.devices[i];
    DeviceSettings& device = settings.soc.devices.at(i);
    for_device(entry, [&] {
      if (device.engine != EngineKind::rtl) device.model = ports_of_model(entry.model);
      if (device.engine == EngineKind::model || !device.design.empty()) return;
      device.design = rtl::cached_design(entry.name, entry.sources, entry.keys, counts_lines);
    });
  }
}

std::string identity_of_engines(const BoardSource& source, bool is_on_model) {
  std::string identity = source.text;
  for (const DeviceEntry& entry : read_description(source).devices) {
    if (entry.has_rtl() && !(is_on_model && entry.has_model()))
      identity += rtl::cached_design(entry.name, entry.sources, entry.keys, false);
    if (!std::filesystem::exists(entry.model)) continue;
    identity += std::to_string(std::hash<std::string>()(read_file(entry.model)));
  }
  return identity;
}

ModelPorts ports_of_model(const std::string& library) {
  if (!std::filesystem::exists(library)) {
    throw Error("the model {} does not exist; build it with presil_add_model in CMake", library);
  }
  const TemporaryFolder folder;
  const std::string answer = folder.path / "ports";
  const Output output = capture({{install_root() / "libexec/presil-model-ports", library, answer}});
  if (std::filesystem::exists(answer)) return codec::from_bytes<ModelPorts>(read_file(answer));
  constexpr int first_signal_status = 128;
  if (output.status > first_signal_status) {
    throw Error("the model {} crashes as it is constructed ({})\n{}{}", library,
                strsignal(output.status - first_signal_status), output.out, output.err);
  }
  const std::string text = output.out + output.err;
  if (text.empty()) throw Error("the model {} exits as it is constructed", library);
  throw Error("{}", text.substr(0, text.find_last_not_of('\n') + 1));
}

}  // namespace presil::soc_board
