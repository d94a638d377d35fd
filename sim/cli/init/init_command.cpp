// presil init, and what the presil program knows of boards of the family "soc".
#include <fmt/format.h>

#include <bit>

#include "sim/board/soc/description/engines.h"
#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "util/os/files.h"
#include "util/os/process.h"
#include "util/os/units.h"

namespace presil::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t usual_buffer_bytes = 4 << 20;
constexpr unsigned max_window_bits = 24;

std::string list_of(const Words& words) {
  Words quoted;
  for (const std::string& word : words) quoted.push_back(toml_text(word));
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

Words from_folder(const fs::path& folder, Words paths) {
  for (std::string& path : paths) path = fs::proximate(path, folder);
  return paths;
}

// A port with few address bits needs no more than the usual, and one with many uses few of them.
std::uint64_t window_bytes_of(const rtl::Wiring& wiring) {
  std::uint64_t bytes = soc_board::usual_device_bytes;
  for (const rtl::Bus& slave : wiring.slaves) {
    for (const char* signal : {"araddr", "awaddr", "paddr"}) {
      const rtl::Pin* address = slave.find(signal);
      if (address == nullptr || address->bits > max_window_bits) continue;
      bytes = std::max(bytes, std::uint64_t{1} << address->bits);
    }
  }
  return bytes;
}

std::string opening_of(const std::string& name, std::uint64_t window_bytes) {
  return fmt::format(
      "name = {0}\nfamily = \"soc\"\nclock_mhz = 100\n\n"
      "[[device]]  # /dev/uio0, and in /dev/mem\nname = {0}\naddress = {1:#x}\nsize = {2:#x}\n",
      toml_text(name), soc_board::first_device_address, window_bytes);
}

// What a board file says of its device, and what the user is told.
struct Draft {
  std::string text;
  std::string shown;
  bool has_masters = false;
};

std::string keys_of_rtl(const rtl::DesignSources& sources, const std::string& top,
                        const fs::path& folder) {
  std::string text = fmt::format("rtl = {}\ntop = {}\n",
                                 list_of(from_folder(folder, sources.files)), toml_text(top));
  const auto add = [&](std::string_view key, const Words& words) {
    if (!words.empty()) text += fmt::format("{} = {}\n", key, list_of(words));
  };
  add("include", from_folder(folder, sources.include_folders));
  add("defines", sources.defines);
  add("parameters", sources.parameters);
  return text;
}

Draft draft_of_rtl(const rtl::DesignSources& sources, const rtl::WiringKeys& keys,
                   const fs::path& folder) {
  const rtl::DesignPorts ports = rtl::ports_of(sources);
  const rtl::Wiring wiring = rtl::wire(ports.pins, keys);
  if (wiring.slaves.empty()) {
    throw Error(
        "{} has no AXI or APB slave port that presil can tell by its names, so no driver could "
        "reach it:\n{}",
        ports.top, wiring.text());
  }
  Draft draft{
      opening_of(ports.top, window_bytes_of(wiring)) + keys_of_rtl(sources, ports.top, folder),
      ports.top + "\n" + wiring.text(), !wiring.masters.empty()};
  if (keys.clocks) draft.text += fmt::format("clocks = {}\n", list_of(*keys.clocks));
  if (!keys.ignore.empty()) draft.text += fmt::format("ignore = {}\n", list_of(keys.ignore));
  return draft;
}

std::string line_of(std::string_view title, const std::vector<ModelPorts::Socket>& sockets) {
  Words texts;
  for (const auto& [name, bits] : sockets) texts.push_back(fmt::format("{} ({} bits)", name, bits));
  return texts.empty() ? "" : fmt::format("  {:<12}{}\n", title, fmt::join(texts, ", "));
}

// A device with no RTL is named after the library: libscaler.so gives scaler.
void add_model(Draft& draft, const fs::path& library, const fs::path& folder) {
  const ModelPorts ports = soc_board::ports_of_model(fs::absolute(library));
  if (draft.text.empty()) {
    const std::string stem = library.stem();
    draft.text = opening_of(stem.starts_with("lib") && stem != "lib" ? stem.substr(3) : stem,
                            soc_board::usual_device_bytes);
  }
  draft.text += fmt::format("model = {}\n", toml_text(fs::proximate(library, folder).string()));
  draft.has_masters |= !ports.initiators.empty();
  draft.shown += library.filename().string() + "\n" + line_of("targets:", ports.targets) +
                 line_of("initiators:", ports.initiators);
  if (!ports.interrupts.empty())
    draft.shown += fmt::format("  interrupts: {}\n", fmt::join(ports.interrupts, ", "));
}

int init(const Words& arguments) {
  CLI::App app("Writes a board file for a design of your own, and prints how its ports are wired.",
               "presil init");
  app.footer(
      "Example: presil init scaler.sv -o board.toml\n"
      "         presil run --board board.toml -- ./scaler_driver");
  rtl::DesignSources sources;
  rtl::WiringKeys keys;
  Words clocks;
  std::string model;
  std::string output = "board.toml";
  bool may_replace = false;
  app.add_option("sources", sources.files,
                 "Verilog files, folders or .f lists, and C or C++ files for DPI");
  app.add_option("--model", model, "A SystemC model, in their place or beside them")
      ->type_name("LIBRARY");
  app.add_option("-o,--output", output, "The board file to write")
      ->type_name("FILE")
      ->capture_default_str();
  app.add_flag("--force", may_replace, "Replace that file if it exists");
  app.add_option("--top", sources.top, "The top module, if there could be several")
      ->type_name("MODULE");
  const auto add_list = [&](const char* name, Words& list, const char* value, const char* help) {
    app.add_option(name, list, help)->type_name(value)->allow_extra_args(false);
  };
  add_list("-I", sources.include_folders, "FOLDER", "A folder of include files");
  add_list("-D", sources.defines, "NAME[=VALUE]", "A macro");
  add_list("-G", sources.parameters, "NAME=VALUE", "A parameter of the top module");
  add_list("--clock", clocks, "PIN", "A clock, if the names do not tell");
  add_list("--ignore", keys.ignore, "BUS", "A bus to leave unconnected");
  if (const auto status = parse(app, arguments)) return *status;

  require_writable(output);
  if (fs::is_regular_file(output) && !may_replace)
    throw Error("{} exists already; pass --force to replace it", output);
  if (!clocks.empty()) keys.clocks = clocks;
  if (sources.files.empty() && model.empty())
    throw Error("name the design's sources, or a --model");
  const fs::path folder = fs::absolute(output).parent_path();
  Draft draft = sources.files.empty() ? Draft() : draft_of_rtl(sources, keys, folder);
  if (!model.empty()) add_model(draft, model, folder);
  if (draft.has_masters) {
    draft.text += fmt::format("\n[[buffer]]  # a u-dma-buf\nname = \"udmabuf0\"\nsize = {:#x}\n",
                              usual_buffer_bytes);
  }
  write_file(output, draft.text);
  fmt::print("{}wrote {}\n", draft.shown, output);
  return 0;
}

std::string check(const BoardSource& source) {
  const soc_board::Description board = soc_board::read_description(source);
  return fmt::format("{:g} MHz, {}, {}", board.clock_mhz, counted(board.devices.size(), "device"),
                     counted(board.buffers.size(), "buffer"));
}

const Registered<Subcommand> command({"init", "Write a board file for a design of your own", init});
const Registered<Family> family({"soc", check});

}  // namespace
}  // namespace presil::cli
