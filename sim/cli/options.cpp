#include "sim/cli/options.h"

#include <boost/algorithm/string/join.hpp>
#include <regex>

#include "sim/cli/completion.h"
#include "util/os/process.h"
#include "util/os/spelling.h"

namespace presil::cli {
namespace {

// CLI11's help, without the names of its types.
class Help final : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* app, std::string name) const override {
    std::string usage = Formatter::make_usage(app, std::move(name));
    if (app->get_prefix_command()) usage.insert(usage.size() - 1, " -- PROGRAM [ARGUMENT...]");
    return usage;
  }

  std::string make_option_name(const CLI::Option* option, bool positional) const override {
    const std::string name = Formatter::make_option_name(option, positional);
    return name.substr(0, name.find('{'));
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    if (!option->get_option_text().empty()) return " " + option->get_option_text();
    if (option->get_items_expected_max() == 0 || option->get_positional()) return "";
    const std::string type = option->get_type_name();
    const std::string usual = option->get_default_str();
    return " " + (type.ends_with('}') ? boost::join(members_of(*option), "|") : type) +
           (usual.empty() ? "" : " [" + usual + "]");
  }
};

std::string plainly(const CLI::App& app, const CLI::ParseError& error) {
  if (const Words rest = app.remaining(); !rest.empty() && !app.get_prefix_command()) {
    if (rest[0].starts_with('-')) return unknown_option(app, rest[0]);
    Words parts;
    for (const CLI::App* part : app.get_subcommands({})) parts.push_back(part->get_name());
    return parts.empty() ? fmt::format("'{}' is one argument too many", rest[0])
                         : fmt::format("there is no '{}'; {}", rest[0], suggest(rest[0], parts));
  }
  const std::string text = std::regex_replace(
      error.what(), std::regex(R"(: \d+ required .* missing)"), " needs a value");
  return std::regex_replace(text, std::regex(R"(\.0{6}\b|(\.\d*[1-9])0+\b)"), "$1");
}

}  // namespace

std::string unknown_option(const CLI::App& app, const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  return fmt::format("there is no option {}; {}", name, suggest(name, option_names(app)));
}

void add_range_option(CLI::App& app, const std::string& name, RangeOption& range,
                      const std::string& help) {
  const auto store = [&range, name](const std::string& text) {
    if (text.empty()) throw Error("{} needs a number, or a range such as 3..9", name);
    range = {text, parse_range(text, name)};
  };
  app.add_option_function<std::string>(name, store, help)->type_name("A..B");
}

std::optional<int> parse(CLI::App& app, const Words& arguments) {
  if (!arguments.empty() && arguments[0] == complete_flag) {
    complete(app, {arguments.begin() + 1, arguments.end()});
    return 0;
  }
  const auto help = std::make_shared<Help>();
  app.formatter(help);
  for (CLI::App* part : app.get_subcommands({})) part->formatter(help);
  try {
    app.parse(Words(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> parts = app.get_subcommands();
    fmt::print(stderr, "presil: {}\n`{}{} --help` describes the command\n",
               plainly(parts.empty() ? app : *parts[0], error), app.get_name(),
               parts.empty() ? "" : " " + parts[0]->get_name());
    return exit_own_failure;
  }
  return std::nullopt;
}

}  // namespace presil::cli
