// A suite file, with each test spread over its boards, engines and seeds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace presil::regress {

// One [[test]]. Its paths are absolute.
struct Entry {
  enum class Kind : std::uint8_t { program, recording, random };
  std::string name;
  Kind kind = Kind::program;
  std::vector<std::string> program;
  std::string recording;
  std::uint64_t count = 0;
  std::uint64_t elements = 0;
  std::optional<std::uint32_t> stalls;
  bool has_seeds = false;
  bool strict = false;
  bool compares_output = false;
  double time_limit = 0;  // seconds
  std::string rtl;
  std::string reference_rtl;
  std::vector<std::string> options;
};

struct Test {
  std::string id;  // NAME/BOARD/ENGINE/SEED
  std::shared_ptr<const Entry> entry;
  std::string board;  // as --board takes it; empty for the recording's or the program's own
  bool on_fpga = false;
  std::string engine;
  std::uint64_t seed = 1;
  std::string soc_board;      // the file of a board of the family "soc", also of a recording's own
  bool has_lockstep = false;  // some device of that board has both a model and RTL
  bool has_twin_on_model = false;  // the suite has the same test on the model too
  // From the runner, and not from the suite's file.
  std::vector<std::string> added_options;
  std::map<std::string, std::string> added_environment;

  [[nodiscard]] std::uint32_t stall_percent() const;
  // What else its digests depend on in the suite, in a few words.
  [[nodiscard]] std::string definition() const;
};

struct Suite {
  static constexpr std::size_t max_tests = 1'000'000;
  static constexpr std::size_t max_bytes = 64 << 20;

  std::filesystem::path path;  // absolute; the tests run in its folder
  std::filesystem::path golden;
  std::string coverage_file;  // of --rtl-coverage among its options
  bool full_coverage = false;
  bool is_forced_strict = false;  // by the command line
  std::vector<Test> tests;

  [[nodiscard]] std::string name() const { return path.stem(); }
};

// What the command line says for every test.
struct Overrides {
  std::string rtl;  // takes the place of the suite's design
  bool strict = false;
};

// Throws Error, with the file and the line.
Suite read_suite(const std::string& path, const Overrides& overrides = {});

// The tests whose id, or a start of it up to a slash, matches a pattern; all if there is none.
// Throws Error for a pattern that matches nothing.
std::vector<Test> select(const Suite& suite, const std::vector<std::string>& patterns);

}  // namespace presil::regress
