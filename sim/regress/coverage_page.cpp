// The part of the report page that shows the RTL's line and toggle coverage.
#include <fmt/format.h>

#include <fstream>

#include "sim/regress/markup.h"
#include "sim/regress/tally.h"
#include "util/os/units.h"

namespace presil::regress {
namespace {

using File = rtl::Coverage::File;

// The folder that holds them all, with its slash.
std::string common_folder(const std::vector<File>& files) {
  const std::string& first = files.front().path;  // they are sorted
  const std::string common(first.begin(), std::ranges::mismatch(first, files.back().path).in1);
  return common.substr(0, common.rfind('/') + 1);
}

std::string cells_of(const rtl::Share& share) {
  if (share.all == 0) return "<td></td><td></td>";
  return fmt::format(R"(<td class="n">{} of {}</td><td class="n {}">{}</td>)", share.covered,
                     share.all, share.covered == share.all ? "good" : "bad", share.percent());
}

std::string missed_lines_of(const File& file) {
  if (file.missed_lines.empty()) return "";
  std::map<int, std::string> source;  // a file that has gone gives empty lines
  std::ifstream lines(file.path);
  int number = 1;
  while (std::getline(lines, source[number])) ++number;
  std::string text;
  for (const int line : file.missed_lines) {
    const std::string code = source[line].substr(0, source[line].find('\r'));
    text += fmt::format("{:5}  {}\n", line, escaped(code));
  }
  return fmt::format("<p>Lines with a branch that never ran:</p><pre>{}</pre>\n", text);
}

std::string still_signals_of(const File& file) {
  if (file.still_signals.empty()) return "";
  std::string text =
      R"(<table><tr><th class="n">Line</th><th>Signal</th><th>Bits that never toggled</th></tr>)";
  for (const rtl::Coverage::StillSignal& signal : file.still_signals) {
    text += fmt::format("<tr><td class=\"n\">{}</td><td>{}</td><td>{}</td></tr>\n", signal.line,
                        escaped(signal.name), signal.bits.empty() ? "all" : signal.bits);
  }
  return text + "</table>\n";
}

}  // namespace

std::string page_part_of(const rtl::Coverage& coverage) {
  const std::string heading = "<h2>Line and toggle coverage</h2>\n";
  if (coverage.files.empty()) return heading + "<p>No test on RTL ran to its end.</p>\n";
  const std::string folder = common_folder(coverage.files);
  std::string rows;
  std::string gaps;
  for (const File& file : coverage.files) {
    const std::string name = escaped(file.path.substr(folder.size()));
    rows +=
        fmt::format("<tr><td>{}</td>{}{}</tr>\n", name, cells_of(file.lines), cells_of(file.bits));
    if (file.missed_lines.empty() && file.still_signals.empty()) continue;
    gaps += fmt::format(
        "<details><summary>{}: {} not covered, {} with a bit that never toggled</summary>\n"
        "{}{}</details>\n",
        name, counted(file.missed_lines.size(), "line"),
        counted(file.still_signals.size(), "signal"), missed_lines_of(file),
        still_signals_of(file));
  }
  return fmt::format(
      "{}<p class=\"dim\">Of the sources in {}</p>\n<table id=\"rtl-coverage\"><tr><th>File</th>"
      R"(<th class="n" colspan="2">Lines</th><th class="n" colspan="2">Bits toggled</th></tr>)"
      "\n{}<tr><th>All</th>{}{}</tr></table>\n{}",
      heading, escaped(folder), rows, cells_of(coverage.lines), cells_of(coverage.bits), gaps);
}

}  // namespace presil::regress
