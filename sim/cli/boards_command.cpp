// presil boards
#include "models/boards/catalog.h"
#include "sim/cli/command.h"
#include "sim/cli/families.h"
#include "sim/cli/options.h"

namespace presil::cli {
namespace {

int boards(const std::vector<std::string>& arguments) {
  CLI::App app("Lists the boards, or checks one and prints its file.", "presil boards");
  app.footer("Example: presil boards v2 > my-board.toml");
  std::string chosen;
  app.add_option("board", chosen, "A board's name or file");
  if (const auto status = parse(app, arguments)) return *status;

  if (!chosen.empty()) {
    const BoardSource source = find_board(chosen);
    check_board(source);
    fmt::print("{}", source.text);
    return 0;
  }
  for (const std::string& name : builtin_boards()) {
    const BoardSource source = find_board(name);
    fmt::print("{:<8} {} ({})\n", name, BoardFile(source).description(), check_board(source));
  }
  return 0;
}

const Registered<Subcommand> registered({"boards", "List the boards, or print one", boards});

}  // namespace
}  // namespace presil::cli
