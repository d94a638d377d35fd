// presil rtl build, presil rtl copy
#include "sim/rtl/build/rtl_command.h"

#include "models/boards/catalog.h"
#include "models/fpga/board_file/board.h"
#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "sim/mlu/runtime/chip_file.h"
#include "sim/rtl/build/builder.h"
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

rtl::Form form_for(const BoardSource& board) {
  if (BoardFile(board).family() == "soc") {
    throw Error("{} names its own sources, which `presil run` builds when they change", board.path);
  }
  if (BoardFile(board).family() == "fpga") return rtl::form_of(fpga::parse_board(board));
  return rtl::vector_form(mlu::read_chip(board).generation() == mlu::Generation::mlu200);
}

void add_source_options(CLI::App& app, rtl::BuildRequest& request) {
  app.add_option("--top", request.top, "The top module, if there could be several")
      ->type_name("MODULE");
  app.add_option("-I", request.include_folders, "A folder of include files")
      ->type_name("FOLDER")
      ->allow_extra_args(false);
  const auto define = [&request](const std::string& macro) {
    request.verilator_arguments.push_back("-D" + macro);
  };
  app.add_option_function<std::string>("-D", define, "A macro")
      ->trigger_on_parse()
      ->type_name("NAME[=VALUE]");
  app.add_option("--verilator", request.verilator, "The Verilator to use")
      ->type_name("PROGRAM")
      ->capture_default_str();
}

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
