#include "testbench/support/run.h"

#include <boost/algorithm/string/erase.hpp>
#include <boost/json.hpp>

namespace presil::test {
namespace {
namespace fs = std::filesystem;
namespace json = boost::json;

std::string text(const json::value& object, const char* key) {
  return std::string(object.at(key).as_string());
}

std::vector<ReportedFrame> stack_of(const json::value& holder) {
  std::vector<ReportedFrame> stack;
  for (const json::value& frame : holder.at("stack").as_array()) {
    stack.push_back({text(frame, "function"), text(frame, "file"),
                     frame.at("line").to_number<std::uint64_t>()});
  }
  return stack;
}

void parse_report(Run& run) {
  const json::value report = json::parse(run.report);
  run.board = text(report, "board");
  run.simulated_ns = report.at("simulated_ns").to_number<std::uint64_t>();
  for (const json::value& row : report.at("operations").as_array()) {
    for (const auto& field : row.as_object()) {
      if (!field.value().is_number()) continue;
      run.operations[text(row, "name")][field.key()] = field.value().to_number<std::uint64_t>();
    }
  }
  for (const json::value& entry : report.at("findings").as_array()) {
    ReportedFinding& finding = run.findings.emplace_back(ReportedFinding{
        text(entry, "kind"), text(entry, "severity"), entry.at("count").to_number<std::uint64_t>(),
        text(entry, "message"), stack_of(entry)});
    for (const json::value& other : entry.at("others").as_array()) {
      finding.others.emplace_back(text(other, "label"), stack_of(other));
    }
  }
}

}  // namespace

std::string built(const std::string& relative) { return fs::path(PRESIL_BUILD_DIR) / relative; }
std::string source(const std::string& relative) { return fs::path(PRESIL_SOURCE_DIR) / relative; }

std::string conformance(const std::string& relative) {
  const fs::path path = fs::path(PRESIL_CONFORMANCE_DIR) / relative;
  return fs::exists(path) ? path : "";
}

std::string Scratch::write(const std::string& name, std::string_view text) const {
  fs::create_directories((root_.path / name).parent_path());
  write_file(root_.path / name, text);
  return path(name);
}

Output presil(const std::vector<std::string>& arguments) {
  Command command{.argv = {built("bin/presil")}};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  return capture(command);
}

std::vector<std::string> Run::kinds() const {
  std::vector<std::string> kinds;
  kinds.reserve(findings.size());
  for (const ReportedFinding& finding : findings) kinds.push_back(finding.kind);
  return kinds;
}

Run run(const std::vector<std::string>& options, const std::vector<std::string>& program) {
  const Scratch scratch;
  std::vector<std::string> arguments{"run", "--report", scratch.path("report.json")};
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), program.begin(), program.end());
  Run run{presil(arguments)};
  // Each good run on RTL without --stalls ends with this.
  boost::erase_first(run.err,
                     "presil: note: back-pressure on the RTL was never tried; add --stalls 30\n");
  if (fs::exists(scratch.path("report.json"))) {
    run.report = read_file(scratch.path("report.json"));
    parse_report(run);
  }
  return run;
}

}  // namespace presil::test

std::ostream& presil::operator<<(std::ostream& stream, const Output& output) {
  return stream << "status " << output.status << "\n--- stdout\n"
                << output.out << "--- stderr\n"
                << output.err;
}
