#include "sim/mlu/compiler/options.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "sim/mlu/runtime/chip_file.h"
#include "util/os/error.h"
#include "util/os/spelling.h"

namespace presil::cc {

const char* const usage = R"(Usage: presil cc [FLAG...] FILE... [-o OUTPUT]

Compiles BANG C (.mlu), C++ and C, and links with the simulated cnrt.

  --bang-mlu-arch=ARCH  mtp_220, mtp_270, mtp_290, mtp_372 (the default) or mtp_592. Repeat it to
                        build for several; run directly, the program uses the first
  --bang-arch=FAMILY    compute_20, compute_30 or compute_50: each chip of the family
  --bang-device-only, --bang-host-only
  --bang-wram-align64   WRAM has 64 banks on every chip, as on MLU200
  -c, -S, -E, -fsyntax-only, -shared
  -x bang               treat the files that follow as BANG C
  -O0 ... -O3           device code is built with -O2 unless you say otherwise
  -v                    print each command

Other flags (-I, -D, -g, -std=, -W, -MD, -l, ...) go to clang 19. The manual's bang-c.md has more.

Example: presil cc kernel.mlu main.cpp --bang-mlu-arch=mtp_372 -o app && ./app
)";

namespace {

using Set = std::set<std::string_view>;

const Set with_value{"-o",
                     "-x",
                     "-I",
                     "-D",
                     "-U",
                     "-L",
                     "-l",
                     "-isystem",
                     "-iquote",
                     "-include",
                     "-imacros",
                     "-idirafter",
                     "-MF",
                     "-MT",
                     "-MQ",
                     "-Xlinker",
                     "-Xclang",
                     "-mllvm",
                     "-target",
                     "-z",
                     "-Xbang-cnas",
                     "--neuware-path",
                     "--bang-mlu-arch",
                     "--bang-arch",
                     "--sysroot"};

// They steer the vendor's code generator or find its toolkit.
const Set ignored{"-mllvm",
                  "-Xbang-cnas",
                  "--neuware-path",
                  "--no-neuware-version-check",
                  "-fbang-instrument-kernels",
                  "--bang-stack-on-ldram",
                  "-fno-soft-pipeline"};

const std::map<std::string_view, Options::Goal> goals{
    {"-c", Options::Goal::object},        {"-S", Options::Goal::assembly},
    {"-E", Options::Goal::preprocessed},  {"-M", Options::Goal::preprocessed},
    {"-MM", Options::Goal::preprocessed}, {"-fsyntax-only", Options::Goal::syntax},
    {"--help", Options::Goal::help},      {"-h", Options::Goal::help},
    {"--version", Options::Goal::version}};

const std::map<std::string_view, Language> languages{{"bang", Language::bang},
                                                     {"mlu", Language::bang},
                                                     {"hip", Language::hip},
                                                     {"c++", Language::cxx},
                                                     {"cpp", Language::cxx},
                                                     {"cc", Language::cxx},
                                                     {"cxx", Language::cxx},
                                                     {"C", Language::cxx},
                                                     {"c", Language::c},
                                                     {"s", Language::assembly},
                                                     {"assembler", Language::assembly}};

const std::map<std::string_view, Words> arch_families{
    {"compute_20", {"mtp_270", "mtp_220", "mtp_290"}},
    {"compute_30", {"mtp_372"}},
    {"compute_50", {"mtp_592"}}};

// Builds often list every chip of the vendor, so an unknown one is an error only if it is alone.
std::vector<mlu::Chip> chips_named(const Words& archs) {
  const std::vector<mlu::Chip> all = mlu::builtin_chips();
  Words known;
  known.reserve(all.size());
  for (const mlu::Chip& chip : all) known.push_back(fmt::format("mtp_{}", chip.arch));
  std::vector<mlu::Chip> chips;
  Words unknown;
  for (const std::string& arch : archs) {
    const auto found = std::ranges::find(known, arch);
    if (found == known.end()) {
      unknown.push_back(arch);
    } else if (const mlu::Chip& chip = all[found - known.begin()];
               std::ranges::count(chips, chip.arch, &mlu::Chip::arch) == 0) {
      chips.push_back(chip);
    }
  }
  if (chips.empty()) {
    throw Error("presil has no model of the architecture '{}'; {}", archs[0],
                suggest(archs[0], known));
  }
  for (const std::string& arch : unknown) {
    fmt::print(stderr, "presil cc: warning: there is no model of '{}', so it is left out\n", arch);
  }
  return chips;
}

class Parser {
 public:
  Options parse(const Words& arguments) {
    for (auto next = arguments.begin(); next != arguments.end();) {
      const std::string& word = *next++;
      const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
      if (with_value.contains(word)) {
        if (next == arguments.end()) throw Error("{} needs a value", word);
        take(word, *next++);
      } else if (equals != std::string::npos && with_value.contains(word.substr(0, equals))) {
        take(word.substr(0, equals), word.substr(equals + 1));
      } else if (const std::size_t length = joined_flag(word); length != 0) {
        take(word.substr(0, length), word.substr(length));
      } else if (word.starts_with('-') && word != "-") {
        take(word);
      } else {
        take_file(word);
      }
    }
    // Older releases need no -c.
    if (options_.goal == Options::Goal::link && options_.output.ends_with(".o"))
      options_.goal = Options::Goal::object;
    options_.chips = chips_named(archs_.empty() ? Words{"mtp_372"} : archs_);
    return std::move(options_);
  }

 private:
  static std::size_t joined_flag(std::string_view word) {
    for (const std::string_view flag : {"-o", "-x", "-l", "-L", "-MF", "-MT", "-MQ"}) {
      if (word.starts_with(flag)) return flag.size();
    }
    return 0;
  }

  void take(const std::string& flag, const std::string& value) {
    if (ignored.contains(flag)) return;
    if (flag == "-o") {
      options_.output = value;
    } else if (flag == "-x") {
      if (value != "none" && !languages.contains(value))
        throw Error("unknown language '{}'", value);
      language_ = value == "none" ? "" : value;
    } else if (flag == "--bang-mlu-arch") {
      // Older releases name the chip: MLU270.
      if (value == "MLU200") return take("--bang-arch", "compute_20");
      const bool is_chip =
          value.starts_with("MLU") || value.starts_with("mlu") || value.starts_with("tp_2");
      const std::string number = is_chip ? value.substr(3) : "";
      archs_.push_back(!is_chip ? value
                                : "mtp_" + (number == "370"   ? "372"
                                            : number == "590" ? "592"
                                                              : number));
    } else if (flag == "--bang-arch") {
      const auto family = arch_families.find(value);
      const Words members = family != arch_families.end() ? family->second : Words{value};
      archs_.insert(archs_.end(), members.begin(), members.end());
    } else if (flag == "-l" || flag == "-L" || flag == "-Xlinker" || flag == "-z") {
      options_.inputs.insert(options_.inputs.end(),
                             {{flag, Language::linker}, {value, Language::linker}});
    } else {
      Words& list = flag.starts_with("-M")                     ? options_.dependency_flags
                    : flag == "-include" || flag == "-imacros" ? options_.first_pass_flags
                                                               : options_.flags;
      list.insert(list.end(), {flag, value});
    }
  }

  void take(const std::string& flag) {
    if (ignored.contains(flag) || flag.starts_with("-Xbang-")) return;
    const auto goal = goals.find(flag);
    if (goal != goals.end()) options_.goal = std::max(options_.goal, goal->second);
    if (flag.starts_with("-M")) return options_.dependency_flags.push_back(flag);
    if (goal != goals.end()) return;
    if (flag == "--bang-device-only" || flag == "--bang-host-only" || flag == "-v") {
      options_.device_only |= flag == "--bang-device-only";
      options_.host_only |= flag == "--bang-host-only";
      options_.verbose |= flag == "-v";
    } else if (flag == "--bang-wram-align64" || flag == "--bang-wram-align16") {
      options_.wide_wram = flag.ends_with("64");
    } else if (flag.starts_with("--bang")) {
      throw Error(
          "unknown flag '{}'; {}", flag,
          suggest(flag.substr(0, flag.find('=')),
                  {"--bang-mlu-arch", "--bang-arch", "--bang-device-only", "--bang-host-only"}));
    } else if (flag.starts_with("-Wl,") || flag == "-shared" || flag == "-rdynamic") {
      options_.inputs.push_back({flag, Language::linker});
    } else {
      options_.flags.push_back(flag);
    }
  }

  void take_file(const std::string& path) {
    const std::string extension = std::filesystem::path(path).extension();
    const auto found =
        languages.find(language_.empty() && !extension.empty() ? extension.substr(1) : language_);
    options_.inputs.push_back({path, found != languages.end() ? found->second : Language::linker});
  }

  Options options_;
  Words archs_;
  std::string language_;
};

}  // namespace

Options parse_options(const Words& arguments) { return Parser().parse(arguments); }

}  // namespace presil::cc
