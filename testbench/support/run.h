// Running presil as a user does, and reading what it reports.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "util/os/files.h"
#include "util/os/process.h"
#include "util/os/temporary_folder.h"

namespace presil::test {

std::string built(const std::string& relative);        // built("bin/presil")
std::string source(const std::string& relative);       // source("docs/run.md")
std::string conformance(const std::string& relative);  // empty if it does not exist

// A new folder, with a space in its name, that is removed with the object.
class Scratch {
 public:
  [[nodiscard]] std::string path(const std::string& name = "") const { return root_.path / name; }
  // Returns the new file's path.
  std::string write(const std::string& name, std::string_view text) const;

 private:
  TemporaryFolder root_{"presil test "};
};

Output presil(const std::vector<std::string>& arguments);

struct ReportedFrame {
  std::string function;
  std::string file;
  std::uint64_t line = 0;
};

struct ReportedFinding {
  std::string kind;
  std::string severity;
  std::uint64_t count = 0;
  std::string message;
  std::vector<ReportedFrame> stack;
  std::vector<std::pair<std::string, std::vector<ReportedFrame>>> others;
};

struct Run : Output {
  std::string report;  // the JSON text; empty if none was written
  std::string board;
  std::uint64_t simulated_ns = 0;
  std::map<std::string, std::map<std::string, std::uint64_t>> operations;  // by name, then field
  std::vector<ReportedFinding> findings;

  [[nodiscard]] std::vector<std::string> kinds() const;
};

// presil run OPTIONS --report FILE -- PROGRAM
Run run(const std::vector<std::string>& options, const std::vector<std::string>& program);

}  // namespace presil::test

namespace presil {
std::ostream& operator<<(std::ostream& stream, const Output& output);
}
