#include "sim/rtl/build/rtl_options.h"

#include "models/fpga/board_file/board.h"
#include "sim/cli/options.h"
#include "sim/mlu/runtime/chip_file.h"

namespace presil::cli {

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

}  // namespace presil::cli
