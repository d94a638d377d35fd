#include "sim/rtl/build/builder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <map>
#include <regex>
#include <set>

#include "sim/rtl/build/ports.h"
#include "sim/rtl/build/rewrites.h"
#include "sim/rtl/build/sources.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/process.h"
#include "util/os/temporary_folder.h"

namespace presil::rtl {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;
using Parameters = std::map<std::string, std::uint32_t>;

std::string output_of(const Arguments& command, std::string_view failure) {
  const Output output = capture({command});
  if (output.status != 0) throw Error("{}:\n{}{}", failure, output.out, output.err);
  return output.out.substr(0, output.out.find_last_not_of('\n') + 1);
}

// Empty if there is none that we can write to.
fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool named = cache != nullptr && *cache == '/';
  if (!named && home == nullptr) return {};
  const fs::path folder = (named ? fs::path(cache) : fs::path(home) / ".cache") / "presil";
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return access(folder.c_str(), W_OK) == 0 ? folder : fs::path();
}

std::size_t digest(const std::string& text) { return std::hash<std::string>()(text); }

fs::path glue_folder() { return install_root() / "share/presil/rtl-plugin"; }

// presil's RTL has two designs in one folder.
std::vector<fs::path> sources_for(const Form& form, const Arguments& names) {
  return form.is_vector_unit() ? find_sources(names, "vector.f", "fpga.f")
                               : find_sources(names, "fpga.f", "vector.f");
}

// Leaves the design's C++ and design.xml in `work`, and returns Verilator's warnings.
// Verilator refuses a parameter that the top module lacks, so those are dropped for a second try.
std::string verilate(const BuildRequest& request, const fs::path& work, PlainNames& names,
                     Parameters& parameters) {
  // clang-format off
  Arguments command{request.verilator, "--cc", "--prefix", "Vdesign", "--Mdir", work, "-O3",
                    "--assert", "--no-timing", "--x-assign", "fast", "--x-initial", "unique",
                    "--timescale", "1ns/1ps", "--output-split", "0",
                    "-Wno-fatal", "-Werror-MULTITOP",
                    "-Werror-USERERROR", "-Werror-USERFATAL"};
  // clang-format on
  if (request.coverage) {
    // Verilator drops a package's counters unless a variable or parameter keeps the package alive,
    // and when 5.006 splits a block it can move a counter out of its branch.
    write_file(work / "keep.vlt",
               "`verilator_config\npublic_flat_rd -module \"*pkg*\" -var \"*\"\n");
    command = command + Arguments{"--coverage-line", "-fno-split", work / "keep.vlt"};
  }
  if (request.waves) {
    // Keeping the variables of loops for the trace would slow the design by 5% even when untraced.
    write_file(work / "waves.vlt", "`verilator_config\ntracing_off -scope \"*unnamedblk*\"\n");
    command =
        command +
        Arguments{"--trace",           "--trace-structs", "--trace-underscore", "--no-trace-params",
                  "--trace-max-width", "65536",           "--trace-max-array",  "256",
                  work / "waves.vlt"};
  }
  // Unrolled, its loops over 64 lanes would take minutes to compile.
  if (request.form.is_vector_unit()) command = command + Arguments{"--unroll-count", "8"};
  if (!request.top.empty()) command = command + Arguments{"--top-module", request.top};
  const Arguments rest =
      request.verilator_arguments +
      names.arguments(sources_for(request.form, request.sources), request.include_folders);
  for (;;) {
    Arguments values;
    for (const auto& [name, value] : parameters)
      values.push_back(fmt::format("-G{}={}", name, value));
    const Arguments whole = command + values + rest;
    Output output = capture({whole + Arguments{"--xml-only", "--xml-output", work / "design.xml"}});
    if (output.status == 0) output = capture({whole});
    if (output.status == 0) return names.restored(output.err, false);
    const std::size_t at = output.err.find("not found in the design:");
    const std::string absent =
        at == std::string::npos ? "" : output.err.substr(at, output.err.find('\n', at) - at) + " ";
    const auto is_absent = [&](const auto& entry) {
      return absent.find(" " + entry.first + " ") != std::string::npos;
    };
    if (std::erase_if(parameters, is_absent) != 0) continue;
    const bool ambiguous = output.err.find("MULTITOP") != std::string::npos;
    throw Error("Verilator refused the design{}:\n{}",
                ambiguous ? "; name the top module with --top" : "",
                names.restored(output.err, false));
  }
}

// Verilator's run-time library is the same for every design, so it is compiled once and cached.
fs::path runtime_object(const BuildRequest& request, bool traces, const Arguments& compiler,
                        const fs::path& work) {
  std::string source = "#include <verilated.cpp>\n#include <verilated_threads.cpp>\n";
  if (request.coverage) source += "#include <verilated_cov.cpp>\n";
  if (traces) source += "#include <verilated_vcd_c.cpp>\n";
  const std::string identity = fmt::format(
      "{} {} {} {}", fmt::join(compiler, " "), source, read_file(glue_folder() / "hooks.h"),
      output_of({request.verilator, "--version"}, "Verilator does not run"));
  const fs::path cache = cache_folder();
  fs::path kept = cache / fmt::format("verilated-{:016x}.o", digest(identity));
  if (!cache.empty() && fs::exists(kept)) return kept;
  fs::path object = work / "runtime.o";
  write_file(work / "runtime.cc", source);
  output_of(compiler + Arguments{"-O2", "-c", work / "runtime.cc", "-o", object},
            "cannot compile Verilator's run-time library");
  if (!cache.empty()) write_file(kept, read_file(object));
  return object;
}

// Verilator's files as three sources: the design, with the glue so that the compiler can inline
// across them; the code that traces a change; and the code that runs once, to start a trace.
enum Part { design_part, trace_part, trace_start_part };

std::array<std::string, 3> generated_parts(const fs::path& work, const PlainNames& names) {
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(work)) {
    if (entry.path().extension() == ".cpp") files.insert(entry.path().filename());
  }
  std::array<std::string, 3> parts;
  for (const std::string& name : files) {
    const Part part = name.find("__Trace") == std::string::npos ? design_part
                      : name.ends_with("__Slow.cpp")            ? trace_start_part
                                                                : trace_part;
    parts[part] += names.restored(read_file(work / name), true);
  }
  parts[design_part] = seeded_by_name(parts[design_part]);
  return parts;
}

// A port whose name is reserved in C++, such as `switch`, gets a prefix that the XML does not show.
std::string member_for(const std::string& port, const fs::path& work) {
  const std::string prefixed = "__SYM__" + port;
  const bool is_reserved =
      std::regex_search(read_file(work / "Vdesign.h"), std::regex(prefixed + "\\b"));
  return is_reserved ? prefixed : port;
}

std::string glue_settings(const BuildRequest& request, const Parameters& parameters,
                          const Arguments& undriven, const fs::path& work) {
  const auto asks_for_trace = [](const std::string& argument) {
    return argument.ends_with("-trace") || argument.ends_with("-trace-vcd");
  };
  std::string text = fmt::format(
      "#define PRESIL_OWN_DUMP {:d}\n#define PRESIL_BUS_BITS {}\n#define PRESIL_PARAMETERS ",
      std::ranges::any_of(request.verilator_arguments, asks_for_trace), request.form.bus_bits);
  const auto value = [&](const char* name) {
    return parameters.contains(name) ? static_cast<int>(parameters.at(name)) : -1;
  };
  text += fmt::format("{}, {}, {}\n", value("BurstBeats"), value("BurstsInFlight"), value("Int8"));
  text += fmt::format("#define PRESIL_MLU200 {}\n#define PRESIL_TIE_OFF", value("Mlu200"));
  for (const std::string& name : undriven) {
    text += fmt::format(" tie_off(design->top->{});", member_for(name, work));
  }
  return text + "\n";
}

}  // namespace

Form form_of(const fpga::Params& board) {
  return {board.dma.bus_bits,
          {{"DataWidth", board.dma.bus_bits},
           {"BurstBeats", board.dma.burst_beats},
           {"BurstsInFlight", board.dma.bursts_in_flight},
           {"Int8", board.interface == fpga::Interface::v2_int8 ? 1 : 0}}};
}

Form vector_form(bool mlu200) { return {0, {{"Mlu200", mlu200 ? 1 : 0}}}; }

std::string build(const BuildRequest& request) {
  require_writable(request.output);
  const fs::path extension = fs::path(request.output).extension();
  if (extension == ".sv" || extension == ".v" || extension == ".svh" || extension == ".f") {
    throw Error("the output {} has the name of a source file; call it NAME.so", request.output);
  }
  const TemporaryFolder folder;
  const fs::path& work = folder.path;
  const std::string root =
      output_of({request.verilator, "--getenv", "VERILATOR_ROOT"}, "Verilator does not run");
  Parameters parameters = request.form.parameters;
  PlainNames names(work);
  std::string warnings = verilate(request, work, names, parameters);
  const Arguments undriven =
      check_ports(read_top_module(work / "design.xml"), request.form.bus_bits);
  if (!undriven.empty()) {
    warnings += fmt::format("presil: these inputs are tied to 0: {}\n", fmt::join(undriven, ", "));
  }

  const std::string features = read_file(work / "Vdesign_classes.mk");
  if (features.find("VM_TRACE_FST = 1") != std::string::npos) {
    throw Error("leave out --trace-fst: `presil run --waves FILE.fst` writes FST");
  }
  const bool traces = features.find("VM_TRACE = 1") != std::string::npos;
  const Arguments compiler{PRESIL_CXX,
                           traces ? "-DVM_TRACE=1" : "-DVM_TRACE=0",
                           "-std=c++20",
                           "-w",
                           "-fPIC",
                           "-fvisibility=hidden",
                           "-fno-c++-static-destructors",  // the design is still used at exit

                           "-I" + root + "/include",
                           "-I" + root + "/include/vltstd",
                           "-I" + glue_folder().string(),
                           "-include",
                           "hooks.h",
                           request.coverage ? "-DVM_COVERAGE=1" : "-DVM_COVERAGE=0"};
  std::array<std::string, 3> parts = generated_parts(work, names);
  parts[design_part] = glue_settings(request, parameters, undriven, work) + parts[design_part] +
                       "#include <glue.cpp>\n";
  const auto compile = [&](Part part, const char* level) {
    const std::string stem = work / fmt::format("part{:d}", static_cast<int>(part));
    write_file(stem + ".cc", parts[part]);
    output_of(compiler + Arguments{request.quick ? "-O0" : level, "-I" + work.string(), "-c",
                                   stem + ".cc", "-o", stem + ".o"},
              "cannot compile the Verilated design");
    return stem + ".o";
  };
  auto others = std::async(std::launch::async, [&] {
    return Arguments{runtime_object(request, traces, compiler, work), compile(trace_part, "-O1"),
                     compile(trace_start_part, "-O0")};
  });
  const std::string design = compile(design_part, "-O3");
  output_of(Arguments{PRESIL_CXX, "-shared", "-Wl,--no-undefined", "-Wl,--wrap=open", "-o",
                      work / "design.so", design} +
                others.get(),
            "cannot link the design; it may call C functions (DPI), which are not supported");
  write_file(request.output, read_file(work / "design.so"));
  return warnings;
}

fs::path own_sources() { return install_root() / "share/presil/rtl"; }

std::string cached_own_design(const Form& form, bool coverage) {
  std::string identity = coverage ? own_sources() : "";
  for (const auto& [name, value] : form.parameters) identity += fmt::format("{} ", value);
  for (const fs::path& source : sources_for(form, {own_sources()})) identity += read_file(source);
  identity += read_file(glue_folder() / "glue.cpp") + read_file(glue_folder() / "plugin.h") +
              read_file(glue_folder() / "vector_pins.h");
  const fs::path cache = cache_folder();
  if (cache.empty()) {
    throw Error(
        "the RTL must be built for this run, and there is no cache folder to keep it in; "
        "set XDG_CACHE_HOME, or use `presil rtl build --board` and --rtl");
  }
  const fs::path library = cache / fmt::format("design-{:016x}.so", digest(identity));
  if (!fs::exists(library)) {
    write_all(STDERR_FILENO, "presil: building the RTL in this form; that happens once\n");
    build({.sources = {own_sources()}, .output = library, .form = form, .coverage = coverage});
  }
  return library;
}

}  // namespace presil::rtl
