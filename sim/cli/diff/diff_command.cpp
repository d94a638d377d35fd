// presil diff
#include "sim/cli/command.h"
#include "sim/cli/diff/wave_report.h"
#include "sim/cli/options.h"
#include "sim/cli/recordings/compare.h"
#include "traces/recording/reader.h"
#include "util/os/files.h"

namespace presil::cli {
namespace {

constexpr int exit_different = 1;
constexpr int exit_trouble = 2;

struct Request {
  std::array<std::string, 2> files;
  waves::Selection selection;
  bool common_only = false;
  bool all = false;
  bool ignore_time = false;
};

int diff_waves(const Request& request) {
  waves::Reader first(request.files[0]);
  waves::Reader second(request.files[1]);
  const WaveReport report = report_waves(compare(first, second, request.selection), request.files,
                                         request.common_only, request.all ? SIZE_MAX : 10);
  fmt::print("{}", report.text);
  return report.equal ? 0 : exit_different;
}

int diff_files(const Request& request, const CLI::App& app) {
  const bool recordings = std::ranges::any_of(request.files, recording::is_recording);
  for (const std::string_view name :
       {"--only", "--ignore", "--root-a", "--root-b", "--common", "--all", "--ignore-time"}) {
    if (app.count(std::string(name)) == 0 || recordings == (name == "--ignore-time")) continue;
    throw Error("{} is for two {}", name, recordings ? "waveforms" : "recordings");
  }
  if (!recordings) return diff_waves(request);
  const auto [equal, text] =
      recording::compare(request.files[0], request.files[1], request.ignore_time);
  fmt::print("{}", text);
  return equal ? 0 : exit_different;
}

int diff(const std::vector<std::string>& arguments) {
  Request request;
  CLI::App app("Compares two recordings, or two waveforms: VCD or FST in any mix.", "presil diff");
  app.footer(
      "The exit status is 0 if they are equal, 1 if they differ, and 2 after an error.\n"
      "Example: presil diff good.fst bad.vcd --only 'm_axi_*'");
  app.add_option("A", request.files[0], "The first file")->required();
  app.add_option("B", request.files[1], "The second file")->required();
  const auto add_patterns = [&](const char* name, auto& patterns, const char* help) {
    app.add_option_function<std::string>(
           name, [&](const std::string& pattern) { patterns.push_back(pattern); }, help)
        ->trigger_on_parse()
        ->type_name("PATTERN");
  };
  add_patterns("--only", request.selection.only,
               "Compare these signals or scopes; * and ? are wild");
  add_patterns("--ignore", request.selection.ignored, "Leave these out");
  app.add_option("--root-a", request.selection.roots[0], "Take A's names from below this scope")
      ->type_name("SCOPE");
  app.add_option("--root-b", request.selection.roots[1], "The same for B")->type_name("SCOPE");
  app.add_flag("--common", request.common_only, "A signal that one file lacks is no difference");
  app.add_flag("--all", request.all, "List every difference, not the first ten");
  app.add_flag("--ignore-time", request.ignore_time, "Of recordings: time and cycles may differ");
  if (const auto status = parse(app, arguments)) return *status == 0 ? 0 : exit_trouble;
  try {
    const int status = diff_files(request, app);
    flush_standard_output();
    return status;
  } catch (const std::exception& error) {
    fmt::print(stderr, "presil: {}\n", error.what());
    std::clearerr(stdout);
    return exit_trouble;
  }
}

const Registered<Subcommand> registered({"diff", "Compare two recordings or two waveforms", diff});

}  // namespace
}  // namespace presil::cli
