#include "sim/regress/suite.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "models/boards/catalog.h"
#include "sim/board/soc/description/board_file.h"
#include "sim/cli/command.h"
#include "sim/cli/families.h"
#include "sim/session/settings.h"
#include "traces/recording/recorded_board.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/number_range.h"
#include "util/os/spelling.h"
#include "util/os/wildcards.h"

namespace presil::regress {
namespace {
namespace fs = std::filesystem;

constexpr std::uint64_t default_elements = 4096;
constexpr double default_time_limit = 300;
constexpr std::size_t longest_name = 120;

struct Board {
  std::string label = "own";
  std::string argument;
  bool is_fpga = false;
  std::string soc_file;
  bool has_lockstep = false;
  std::string usual_engine = "model";
};

// What the top of the file sets for all tests, and each may set for itself.
struct Shared {
  std::vector<Board> boards;
  std::vector<std::string> engines;  // none for each board's usual one
  std::vector<std::uint64_t> seeds{1};
  Entry entry{.time_limit = default_time_limit};
};

class Reader {
 public:
  Reader(Suite& suite, const Overrides& overrides)
      : suite_(suite),
        rtl_(overrides.rtl.empty() ? "" : fs::absolute(overrides.rtl).string()),
        strict_(overrides.strict) {}

  [[nodiscard]] std::string path(TomlTable& table, std::string_view key) const {
    const std::string text = table.text(key);
    if (text.empty()) table.reject(key, "cannot be empty");
    return (suite_.path.parent_path() / text).lexically_normal();
  }

  void read(TomlTable& table, Shared& shared) {
    if (table.has("boards")) shared.boards = boards(table);
    if (table.has("engines")) shared.engines = engines(table);
    if (table.has("seeds")) shared.seeds = seeds(table);
    Entry& entry = shared.entry;
    entry.has_seeds |= table.has("seeds");
    if (table.has("stalls")) entry.stalls = table.integer("stalls", 0, 90);
    if (table.has("time_limit")) entry.time_limit = table.number("time_limit", 0.001, 1e6);
    if (table.has("rtl")) entry.rtl = path(table, "rtl");
    if (table.has("reference_rtl")) entry.reference_rtl = path(table, "reference_rtl");
    if (table.has("options")) entry.options = without_coverage(table, options(table));
    if (table.has("strict")) entry.strict = table.flag("strict");
    if (table.has("compare_output")) entry.compares_output = table.flag("compare_output");
    entry.strict |= strict_;
    if (!rtl_.empty()) entry.rtl = rtl_;
  }

  void add_test(TomlTable& table, Shared shared) {
    Entry& entry = shared.entry;
    entry.name = table.text("name");
    const bool replays = table.has("recording");
    const int kinds = int(table.has("program")) + int(replays) + int(table.has("random"));
    if (replays) shared.boards.clear();
    read(table, shared);
    if (table.has("program")) {
      entry.program = table.texts("program");
      if (entry.program.empty()) table.reject("program", "cannot be empty");
    } else if (replays) {
      entry.kind = Entry::Kind::recording;
      entry.recording = file(table, "recording");
    } else if (table.has("random")) {
      entry.kind = Entry::Kind::random;
      entry.count = table.integer("random", 1, cli::max_random_operations);
    }
    entry.elements = table.has("elements") ? table.integer("elements", 1, cli::max_random_elements)
                                           : default_elements;
    table.finish();
    check(table, shared, kinds);
    spread(table, std::move(shared));
  }

 private:
  [[nodiscard]] std::string file(TomlTable& table, std::string_view key) const {
    std::string found = path(table, key);
    std::error_code ignored;
    if (!fs::is_regular_file(found, ignored)) table.reject(key, "names no file: " + found);
    return found;
  }

  std::vector<Board> boards(TomlTable& table) {
    std::vector<Board> list;
    if (table.texts("boards") == std::vector<std::string>{"own"}) return list;
    for (const std::string& name : table.texts("boards")) {
      const auto [known, added] = boards_.try_emplace(name);
      try {
        if (added) known->second = board(name);
      } catch (const Error& error) {
        table.reject("boards", fmt::format("has '{}': {}", name, error.what()));
      }
      list.push_back(known->second);
    }
    if (list.empty()) table.reject("boards", "cannot be empty");
    return list;
  }

  [[nodiscard]] Board board(const std::string& name) const {
    const fs::path beside = suite_.path.parent_path() / name;
    std::error_code ignored;
    const bool is_file = std::ranges::count(builtin_boards(), name) == 0 &&
                         (fs::is_regular_file(beside, ignored) || beside.has_extension());
    const BoardSource source = find_board(is_file ? beside.string() : name);
    cli::check_board(source);
    Board found{is_file ? beside.stem().string() : name, is_file ? beside.string() : name,
                BoardFile(source).family() == "fpga"};
    if (soc_board::is_soc(source)) describe_soc(found, source);
    return found;
  }

  static void describe_soc(Board& board, const BoardSource& source) {
    board.soc_file = fs::absolute(source.path);
    const soc_board::Description description = soc_board::read_description(source);
    if (!description.has_any_model()) board.usual_engine = "rtl";
    board.has_lockstep = std::ranges::any_of(description.devices, [](const auto& device) {
      return device.has_model() && device.has_rtl();
    });
  }

  // A recording that cannot be read fails as a test, with the cause.
  static Board own_board(const Entry& entry) {
    if (entry.kind != Entry::Kind::recording) return {};
    Board board{.is_fpga = true};
    try {
      const recording::RecordedBoard recorded = recording::board_of(entry.recording);
      board.is_fpga = recorded.family != "soc";
      if (!board.is_fpga) describe_soc(board, find_board(recorded.path));
    } catch (const Error&) {
      return board;
    }
    return board;
  }

  static std::vector<std::string> options(TomlTable& table) {
    std::vector<std::string> list = table.texts("options");
    for (const std::string& word : list) {
      const std::string name = word.substr(0, word.find('='));
      if (name.starts_with("--") && name.find(' ') != std::string::npos) {
        table.reject("options", R"(has a text for each word, as in ["--check", "off"])");
      }
      for (const char* own :
           {"--board", "--engine", "--seed", "--stalls", "--rtl", "--time-limit", "--record",
            "--report", "--digests", "--waves", "--waves-ops", "--waves-last"}) {
        if (name == own) table.reject("options", "cannot have " + name + ", which the runner sets");
      }
    }
    return list;
  }

  // Each test would replace the file, so the runner takes the option for the whole suite.
  std::vector<std::string> without_coverage(TomlTable& table, std::vector<std::string> words) {
    const auto found = std::ranges::find_if(words, [](const std::string& word) {
      return word.substr(0, word.find('=')) == "--rtl-coverage";
    });
    if (found == words.end()) return words;
    const std::size_t equals = found->find('=');
    const auto last = equals == std::string::npos ? found + 1 : found;
    if (last == words.end()) table.reject("options", "has --rtl-coverage without a file");
    const std::string file =
        suite_.path.parent_path() / (last == found ? found->substr(equals + 1) : *last);
    if (!suite_.coverage_file.empty() && suite_.coverage_file != file)
      table.reject("options",
                   "names a second file for --rtl-coverage; all tests are merged in one");
    suite_.coverage_file = file;
    words.erase(found, last + 1);
    return words;
  }

  static std::vector<std::string> engines(TomlTable& table) {
    const std::vector<std::string> known{"model", "rtl", "lockstep"};
    std::vector<std::string> list = table.texts("engines");
    for (const std::string& name : list) {
      if (std::ranges::count(known, name) != 0) continue;
      table.reject("engines", fmt::format("cannot have '{}'; {}", name, suggest(name, known)));
    }
    if (list.empty()) table.reject("engines", "cannot be empty");
    return list;
  }

  static std::vector<std::uint64_t> seeds(TomlTable& table) {
    std::vector<std::uint64_t> list;
    if (!table.has_text("seeds")) {
      list = table.integers("seeds", 0, INT64_MAX);
      if (list.empty()) table.reject("seeds", "cannot be empty");
      return list;
    }
    NumberRange range;
    try {
      range = parse_range(table.text("seeds"), "as text");
    } catch (const Error& error) {
      table.reject("seeds", error.what());
    }
    if (range.last - range.first >= Suite::max_tests) {
      table.reject("seeds", fmt::format("has more than the limit of {}", Suite::max_tests));
    }
    for (std::uint64_t i = 0; i <= range.last - range.first; ++i) list.push_back(range.first + i);
    return list;
  }

  static void check(TomlTable& table, const Shared& shared, int kinds) {
    const Entry& entry = shared.entry;
    if (kinds != 1) {
      throw Error("{}: a test has one of the keys program, recording and random", table.where());
    }
    const auto is_unfit = [](unsigned char letter) { return letter < ' ' || letter == '/'; };
    if (entry.name.empty() || entry.name.size() > longest_name ||
        std::ranges::any_of(entry.name, is_unfit)) {
      table.reject("name",
                   fmt::format("must be one line of 1 to {} bytes, with no slash", longest_name));
    }
    if (table.has("rtl") &&
        std::ranges::count(shared.engines, "model") == std::ssize(shared.engines)) {
      table.reject("rtl",
                   "has no effect, since this test runs only on the model; add engines, or "
                   "move it above the first [[test]] for all of them");
    }
    if (entry.kind != Entry::Kind::random && table.has("elements")) {
      table.reject("elements", "is for a random test");
    }
    if (entry.kind == Entry::Kind::random && shared.boards.empty()) {
      table.reject("random", "needs boards, such as boards = [\"v2\"]");
    }
    for (const Board& board : shared.boards) {
      const bool is_soc = !board.soc_file.empty();
      if (entry.kind == Entry::Kind::random && is_soc)
        table.reject("random", "runs only on FPGA and MLU boards; give this test its own boards");
      if (entry.kind == Entry::Kind::recording && !board.is_fpga && !is_soc)
        table.reject("recording", "does not run on an MLU; give this test its own boards");
      if (is_soc && table.has("rtl"))
        table.reject("rtl", "is not for " + board.label + ", whose file names the sources");
    }
  }

  void spread(const TomlTable& table, Shared shared) {
    const auto entry = std::make_shared<const Entry>(std::move(shared.entry));
    if (shared.boards.empty()) shared.boards = {own_board(*entry)};
    const std::size_t engine_count = std::max<std::size_t>(shared.engines.size(), 1);
    if (shared.boards.size() * engine_count * shared.seeds.size() >
        Suite::max_tests - suite_.tests.size()) {
      throw Error("{}: the suite has more than the limit of {} tests", table.where(),
                  Suite::max_tests);
    }
    for (const Board& board : shared.boards) {
      const std::vector usual{board.usual_engine};
      for (const std::string& engine : shared.engines.empty() ? usual : shared.engines) {
        for (const std::uint64_t seed : shared.seeds) {
          std::string id = fmt::format("{}/{}/{}/{}", entry->name, board.label, engine, seed);
          if (!ids_.insert(id).second) table.reject("name", "gives the test " + id + " twice");
          suite_.tests.push_back({std::move(id), entry, board.argument, board.is_fpga, engine, seed,
                                  board.soc_file, board.has_lockstep,
                                  std::ranges::count(shared.engines, "model") != 0});
        }
      }
    }
  }

  Suite& suite_;
  std::string rtl_;
  bool strict_;
  std::map<std::string, Board> boards_;
  std::set<std::string> ids_;
};

}  // namespace

std::uint32_t Test::stall_percent() const {
  if (engine == "model") return 0;
  const bool tries_the_bus =
      entry->kind == Entry::Kind::random || (!soc_board.empty() && entry->has_seeds);
  return entry->stalls.value_or(tries_the_bus ? RtlSettings::usual_stall_percent : 0);
}

std::string Test::definition() const {
  std::vector<std::string> words(entry->program.begin() + (entry->program.empty() ? 0 : 1),
                                 entry->program.end());
  if (entry->kind == Entry::Kind::random) {
    words.push_back(fmt::format("random={} elements={}", entry->count, entry->elements));
  }
  if (stall_percent() != 0) words.push_back(fmt::format("stalls={}", stall_percent()));
  words.insert(words.end(), entry->options.begin(), entry->options.end());
  return fmt::format("{}", fmt::join(words, " "));
}

Suite read_suite(const std::string& path, const Overrides& overrides) {
  const std::string& rtl = overrides.rtl;
  if (path.ends_with(".golden.toml")) throw Error("{} holds goldens; name their suite", path);
  TomlTable file(path, read_file(path, Suite::max_bytes));
  Suite suite{.path = fs::absolute(path).lexically_normal()};
  Reader reader(suite, overrides);
  suite.golden = file.has("golden") ? fs::path(reader.path(file, "golden"))
                                    : fs::path(suite.path).replace_extension(".golden.toml");
  if (suite.golden == suite.path) file.reject("golden", "cannot be the suite itself");
  suite.full_coverage = file.has("full_coverage") && file.flag("full_coverage");
  suite.is_forced_strict = overrides.strict;
  Shared shared;
  reader.read(file, shared);
  std::vector<TomlTable> tests = file.tables("test");
  file.finish();
  for (TomlTable& test : tests) reader.add_test(test, shared);
  if (suite.tests.empty()) throw Error("{} has no [[test]]", path);
  if (std::ranges::count(suite.tests, "model", &Test::engine) == std::ssize(suite.tests)) {
    constexpr std::string_view problem =
        R"(has no effect, since every test runs on the model; add engines = ["rtl"])";
    if (!rtl.empty()) throw Error("--rtl {}", problem);
    if (file.has("rtl")) file.reject("rtl", problem);
  }
  const auto takes_design = [](const Test& test) { return test.soc_board.empty(); };
  if (!rtl.empty() && std::ranges::none_of(suite.tests, takes_design)) {
    throw Error("--rtl has no effect, since the suite's board files name their sources");
  }
  return suite;
}

std::vector<Test> select(const Suite& suite, const std::vector<std::string>& patterns) {
  std::vector<bool> chosen(suite.tests.size(), patterns.empty());
  for (const std::string& pattern : patterns) {
    // An id stands for itself alone, whatever it is made of.
    const bool is_id = std::ranges::count(suite.tests, pattern, &Test::id) != 0;
    bool any = false;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const std::string& id = suite.tests[i].id;
      if (is_id ? id != pattern : !selects_path(pattern, id, '/')) continue;
      chosen[i] = any = true;
    }
    if (!any) throw Error("--only '{}' selects no test; --list prints their names", pattern);
  }
  std::vector<Test> tests;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i]) tests.push_back(suite.tests[i]);
  }
  return tests;
}

}  // namespace presil::regress
