#include "sim/cli/options.h"

#include "sim/cli/completion.h"

namespace presil::cli {

std::optional<int> parse(CLI::App& app, const std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments[0] == complete_flag) {
    complete(app, {arguments.begin() + 1, arguments.end()});
    return 0;
  }
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_own_failure;
  }
  return std::nullopt;
}

}  // namespace presil::cli
