#include "sim/mlu/compiler/driver.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "sim/mlu/compiler/jobs.h"
#include "sim/mlu/compiler/launch_syntax.h"
#include "sim/mlu/compiler/options.h"
#include "sim/mlu/compiler/unused_builtins.h"
#include "sim/mlu/compiler/user_macros.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/terminal.h"

namespace presil::cc {
namespace {

namespace fs = std::filesystem;
using Goal = Options::Goal;

// Clang 19 warns of these and the vendor's compiler does not, while real builds use -Werror.
const Words vendor_silence{
    "-Wno-duplicate-decl-specifier", "-Wno-unicode-whitespace", "-Wno-unused-but-set-variable",
    "-Wno-unused-but-set-parameter", "-Wno-unknown-pragmas",    "-Wno-pass-failed",
    "-Wno-vla-cxx-extension",        "-Wno-gnu-line-marker",    "-Wno-absolute-value"};

// What the simulator relies on, whatever the user's flags say. Kernels pun types freely, an endless
// loop must stay one, findings need frames, and a loop that became a memcpy could not be counted.
// Assignment tracking would lose the place of a variable that moves to NRAM. The IR pass finds a
// missing return by its trap, and a variable with no initialiser by the zeros that it is given.
const Words device_rules{"-fPIC",
                         "-fno-strict-aliasing",
                         "-fno-finite-loops",
                         "-ffp-contract=off",
                         "-fno-math-errno",
                         "-fno-omit-frame-pointer",
                         "-fno-optimize-sibling-calls",
                         "-fstack-clash-protection",
                         "-fno-stack-protector",
                         "-fno-sanitize=all",
                         "-fsanitize=return",
                         "-fsanitize-trap=return",
                         "-ftrivial-auto-var-init=zero",
                         "-fno-delete-null-pointer-checks",
                         "-fno-profile-instr-generate",
                         "-fno-coverage-mapping",
                         "-U_FORTIFY_SOURCE",
                         "-fno-discard-value-names",
                         "-fno-builtin-printf",
                         "-Xclang",
                         "-fexperimental-assignment-tracking=disabled",
                         "-mllvm",
                         "-disable-loop-idiom-all"};

// The host side of a BANG C file, or its device side for one chip.
struct Side {
  const mlu::Chip* chip;
  std::string expanded{};
  std::string object{};
};

struct Unit {
  Input* input;
  std::string output;
  std::vector<Side> sides{};  // none for plain C and C++
};

class Driver {
 public:
  explicit Driver(Options options) : options_(std::move(options)) {}

  void build() {
    plan();
    if (options_.goal == Goal::preprocessed) return preprocess_only();
    expand();
    compile();
    if (options_.goal == Goal::link) link();
  }

 private:
  void plan() {
    if (options_.inputs.empty()) throw Error("there is no input file; --help shows the usage");
    if (options_.device_only && options_.goal == Goal::link) options_.goal = Goal::object;
    for (Input& input : options_.inputs) {
      std::error_code ignored;
      if (fs::equivalent(input.word, options_.output, ignored)) {
        throw Error("the output {} is also an input", options_.output);
      }
      if (input.language != Language::linker)
        units_.push_back({&input, output_for(input), sides_of(input)});
    }
    if (options_.goal == Goal::link) return;
    if (units_.empty()) throw Error("there is no source file (.mlu, .hip, .cpp, .cc, .cxx or .c)");
    if (units_.size() > 1 && !options_.output.empty()) {
      throw Error("-o names one file, and there are {} sources to compile", units_.size());
    }
  }

  std::string output_for(const Input& input) {
    if (options_.goal == Goal::link) return jobs_.temporary(".o");
    if (!options_.output.empty()) return options_.output;
    if (options_.goal == Goal::preprocessed) return "-";
    return fs::path(input.word).stem().concat(options_.goal == Goal::assembly ? ".s" : ".o");
  }

  // -S and -E have one output, so they show the first side.
  [[nodiscard]] std::vector<Side> sides_of(const Input& input) const {
    if (input.language != Language::bang && input.language != Language::hip) return {};
    std::vector<Side> sides;
    for (const mlu::Chip& chip : options_.chips) {
      if (!options_.host_only) sides.push_back({&chip});
    }
    if (sides.empty() || (!options_.device_only && input.language == Language::bang)) {
      sides.push_back({nullptr});
    }
    if (options_.goal == Goal::assembly || options_.goal == Goal::preprocessed) sides.resize(1);
    return sides;
  }

  [[nodiscard]] Words clang(const Words& defaults = {}) const {
    Words command{PRESIL_CLANG,
                  "-Qunused-arguments",
                  "-gline-tables-only",
                  "-D__PRESIL_CC__",
                  "-Xclang",
                  "-fnative-half-arguments-and-returns"};
    command.emplace_back(takes_colour(STDERR_FILENO) ? "-fcolor-diagnostics"
                                                     : "-fno-color-diagnostics");
    return command + defaults + options_.flags + Words{"-isystem", root_ / "neuware/include"};
  }

  [[nodiscard]] Words clang(const Side& side) const {
    const mlu::Chip& chip = side.chip != nullptr ? *side.chip : options_.chips.front();
    const Words language{"-x",
                         "c++",
                         "-D__BANG__",
                         "-fno-lto",
                         "-fno-addrsig",
                         "-fshow-overloads=best",
                         fmt::format("-D__MLU_NRAM_SIZE__={}", chip.nram_bytes >> 10),
                         fmt::format("-D__MLU_WRAM_SIZE__={}", chip.wram_bytes >> 10),
                         fmt::format("-D__MLU_SRAM_SIZE__={}", chip.sram_bytes >> 10)};
    if (side.chip == nullptr) return clang() + language + vendor_silence;
    // Scalar half arithmetic needs F16C to be quick.
    const bool modern = __builtin_cpu_supports("x86-64-v3");
    return clang({"-O2", modern ? "-march=x86-64-v3" : "-march=x86-64"}) + language +
           vendor_silence + device_rules + Words{fmt::format("-D__BANG_ARCH__={}", chip.arch)};
  }

  // Reads the source itself, with the flags that apply only then.
  [[nodiscard]] Words reading(const Unit& unit, const Side* side) const {
    Words command = side != nullptr ? clang(*side) + Words{"-include", "bang.h"} : clang();
    if (unit.input->language == Language::cxx) command = command + Words{"-x", "c++"};
    if (unit.input->language == Language::assembly) command = command + Words{"-x", "assembler"};
    if (unit.input->language == Language::c) {
      std::erase_if(command, [](const std::string& flag) {
        return flag.starts_with("-std=") && flag.find("++") != std::string::npos;
      });
      command = command + Words{"-x", "c"};
    }
    if (side == nullptr || side == &unit.sides.front()) command = command + dependency_flags(unit);
    return command + options_.first_pass_flags + Words{unit.input->word};
  }

  // Clang would name the rule and its file after our temporary output.
  [[nodiscard]] Words dependency_flags(const Unit& unit) const {
    Words flags = options_.dependency_flags;
    if (flags.empty() || options_.goal == Goal::preprocessed) return flags;
    const auto lacks = [&](const char* flag) { return std::ranges::count(flags, flag) == 0; };
    const std::string target = options_.goal == Goal::link ? program() : unit.output;
    if (lacks("-MF")) flags = flags + Words{"-MF", fs::path(target).replace_extension(".d")};
    if (lacks("-MT") && lacks("-MQ")) flags = flags + Words{"-MQ", target};
    return flags;
  }

  [[nodiscard]] std::string program() const {
    return options_.output.empty() ? "a.out" : options_.output;
  }

  void preprocess_only() {
    for (const Unit& unit : units_) {
      const Side* const side = unit.sides.empty() ? nullptr : &unit.sides.front();
      jobs_.run({reading(unit, side) + Words{"-E", "-o", unit.output}});
    }
  }

  // Macros stay unexpanded if they can, so that clang's messages quote the user's own text.
  void expand() {
    std::vector<Words> commands;
    for (Unit& unit : units_) {
      for (Side& side : unit.sides) {
        side.expanded = jobs_.temporary(".mlu");
        commands.push_back(reading(unit, &side) +
                           Words{"-E", "-frewrite-includes", "-w", "-o", side.expanded});
      }
    }
    jobs_.run(commands);
    for (const Unit& unit : units_) {
      for (const Side& side : unit.sides) {
        const std::string hide = hide_user_macros(options_.flags);
        const std::string source = hide + read_file(side.expanded);
        std::optional<std::string> text = rewrite_launches(source);
        if (!text) {
          const std::string with_macros = jobs_.temporary(".mlu");
          write_file(with_macros, source);
          jobs_.run({clang(side) + Words{with_macros, "-E", "-o", side.expanded}});
          // Every macro is now expanded, and none may apply a second time.
          text = rewrite_launches(hide + read_file(side.expanded));
        }
        if (!text) throw Error("in {}, a <<<...>>> has no arguments after it", unit.input->word);
        write_file(side.expanded,
                   without_unused_builtins(std::move(*text),
                                           fmt::format("{}", fmt::join(options_.flags, " "))));
      }
    }
  }

  // Tells this compilation's kernels from those of the same name in any other.
  [[nodiscard]] std::string identity(const Unit& unit) const {
    std::string all = fs::absolute(unit.input->word);
    for (const std::string& flag : options_.flags) all += flag;
    for (const Side& side : unit.sides) all += read_file(side.expanded);
    return fmt::format("{:016x}", std::hash<std::string>{}(all));
  }

  // The last `#pragma bang walign(N)` overrules the flag.
  [[nodiscard]] bool has_wide_wram(const Side& side) const {
    const std::string text = read_file(side.expanded);
    bool wide = options_.wide_wram;
    for (std::size_t at = 0; (at = text.find("bang walign(", at + 1)) != std::string::npos;) {
      const std::size_t line = text.find_first_not_of(" \t", text.rfind('\n', at) + 1);
      if (text[line] == '#') wide = text.compare(at, 14, "bang walign(64") == 0;
    }
    return wide;
  }

  [[nodiscard]] Words plugin_flags(const Unit& unit, const Side& side,
                                   const std::string& id) const {
    const std::string plugin = root_ / "lib/libpresil-bang.so";
    Words flags{"-fplugin=" + plugin,
                "-fpass-plugin=" + plugin,
                "-Xclang",
                "-main-file-name",
                "-Xclang",
                fs::path(unit.input->word).filename()};
    const auto set = [&](const char* option, const auto& value) {
      flags = flags + Words{"-mllvm", fmt::format("-presil-{}={}", option, value)};
    };
    set("unit", id);
    if (side.chip == nullptr) return flags;
    set("chip", side.chip->name);
    set("arch", side.chip->arch);
    set("nram", side.chip->nram_bytes);
    set("wram", side.chip->wram_bytes);
    set("sram", side.chip->sram_bytes);
    set("wide-wram", has_wide_wram(side));
    set("stubs", options_.device_only);
    set("exports-all", unit.input->language == Language::hip);
    return flags;
  }

  void compile() {
    const bool checks_only = options_.goal == Goal::syntax;
    const char* const stage =
        checks_only ? "-fsyntax-only" : (options_.goal == Goal::assembly ? "-S" : "-c");
    std::vector<Words> commands;
    std::vector<Words> joins;
    for (Unit& unit : units_) {
      if (unit.sides.empty())
        commands.push_back(reading(unit, nullptr) + Words{stage, "-o", unit.output});
      const std::string id = identity(unit);
      Words join{PRESIL_LLD, "-r", "-o", unit.output};
      for (Side& side : unit.sides) {
        side.object = unit.sides.size() == 1 ? unit.output : jobs_.temporary(".o");
        // Only the IR tells what a chip lacks.
        const Words goal = checks_only ? Words{"-S", "-emit-llvm", "-o", "/dev/null"}
                                       : Words{stage, "-o", side.object};
        commands.push_back(clang(side) + plugin_flags(unit, side, id) + goal +
                           Words{side.expanded});
        join.push_back(side.object);
      }
      if (unit.sides.size() > 1 && !checks_only) joins.push_back(std::move(join));
    }
    jobs_.run(commands);
    jobs_.run(joins);
  }

  void link() {
    for (const Unit& unit : units_) unit.input->word = unit.output;
    Words command = clang({std::string("--ld-path=") + PRESIL_LLD});
    for (const Input& input : options_.inputs) command.push_back(input.word);
    jobs_.run({command + Words{"-o", program(), "-L", root_ / "neuware/lib64", "-Xlinker", "-rpath",
                               "-Xlinker", root_ / "lib", "-lcnrt"}});
  }

  Options options_;
  fs::path root_ = install_root();
  Jobs jobs_{options_.verbose};
  std::vector<Unit> units_;
};

}  // namespace

std::vector<std::string> from_cnas(const std::vector<std::string>& arguments) {
  Words words{"-c", "-x", "assembler"};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_file = i != 0 && (arguments[i - 1] == "-i" || arguments[i - 1] == "-o");
    if (is_file || arguments[i] == "-o" || arguments[i] == "--version")
      words.push_back(arguments[i]);
  }
  return words;
}

int run(const std::vector<std::string>& arguments) {
  try {
    Options options = parse_options(arguments);
    if (options.goal == Goal::help) {
      fmt::print("{}", usage);
    } else if (options.goal == Goal::version) {
      // Builds read the second word to choose their flags.
      fmt::print("cncc v4.0.0 (presil {}, which simulates the MLU)\n", PRESIL_VERSION);
    } else {
      Driver(std::move(options)).build();
    }
    return 0;
  } catch (const CommandFailed& failure) {
    if (failure.messages.find("undeclared identifier '__") != std::string::npos) {
      fmt::print(stderr,
                 "presil cc: note: the manual's builtins.md lists the builtins, and those left out "
                 "because no public source says what they do\n");
    }
    return 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "presil cc: error: {}\n", error.what());
    return 1;
  }
}

}  // namespace presil::cc
