// presil rtl build, presil rtl copy
#include "sim/rtl/build/rtl_command.h"

#include "models/boards/catalog.h"
#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "sim/rtl/build/rtl_options.h"
#include "util/os/files.h"

namespace presil::cli {
namespace {

namespace fs = std::filesystem;

void copy_sources(const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw Error("{} exists already; name a new folder", folder.string());
  }
  fs::create_directories(folder);
  fs::copy(rtl::own_sources(), folder, fs::copy_options::recursive);
}

const Registered<Subcommand> registered({"rtl", "Build Verilog for `run --engine rtl`",
                                         rtl_command});

}  // namespace

int rtl_command(const std::vector<std::string>& arguments) {
  CLI::App app("Builds Verilog or SystemVerilog into a design for the option --rtl.", "presil rtl");
  app.require_subcommand(1);
  app.footer("Example: presil rtl copy my-rtl && presil rtl build my-rtl --quick -o my.so");
  rtl::BuildRequest request;
  std::string board = "v2";
  CLI::App& build = *app.add_subcommand("build", "Verilate and compile a design");
  build.footer(
      "Arguments after -- go to Verilator.\n"
      "Example: presil rtl copy my-rtl\n"
      "         presil rtl build my-rtl -o my.so\n"
      "         presil run --board v2 --engine lockstep --rtl my.so -- ./app");
  build.add_option("sources", request.sources, "Files, folders, or Verilator .f lists")->required();
  build.add_option("-o,--output", request.output, "The library to write")
      ->type_name("FILE")
      ->required();
  build
      .add_option("--board", board,
                  "Sets the ports and parameters: of an FPGA, or of an MLU's vector unit")
      ->type_name("NAME|FILE")
      ->capture_default_str();
  add_source_options(build, request);
  build.add_flag("--coverage", request.coverage, "Count lines and toggles, for --rtl-coverage");
  build.add_flag("--quick", request.quick, "Compile sooner, and simulate slower");
  build.add_flag("--no-waves{false}", request.waves, "Compile sooner, and leave out `--waves`");
  std::string folder;
  CLI::App& copy = *app.add_subcommand("copy", "Copy presil's own RTL, to change it");
  copy.footer("Example: presil rtl copy my-rtl");
  copy.add_option("folder", folder, "A new folder")->required();

  const auto dashes = std::ranges::find(arguments, "--");
  if (const auto status = parse(app, {arguments.begin(), dashes})) return *status;
  if (copy.parsed()) {
    copy_sources(folder);
    return 0;
  }
  request.form = form_for(find_board(board));
  std::vector<std::string>& extra = request.verilator_arguments;
  if (dashes != arguments.end()) extra.insert(extra.end(), dashes + 1, arguments.end());
  const rtl::Built built = rtl::build(request);
  fmt::print(stderr, "{}{}", built.warnings, built.notes);
  return 0;
}

}  // namespace presil::cli
