#include "sim/rtl/build/builder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "sim/rtl/build/cache.h"
#include "sim/rtl/build/ports.h"
#include "sim/rtl/build/repairs.h"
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

// presil's RTL has two designs in one folder.
std::vector<fs::path> sources_for(const Form& form, const Arguments& names) {
  if (form.has_own_ports()) return find_sources(names);
  return form.is_vector_unit() ? find_sources(names, "vector.f", "fpga.f")
                               : find_sources(names, "fpga.f", "vector.f");
}

struct Verilated {
  TopModule top;
  std::string warnings;
  std::string notes;
  Arguments command;  // that succeeded
};

Arguments verilator_command(const BuildRequest& request, const fs::path& work) {
  // clang-format off
  Arguments command{request.verilator, "--cc", "--prefix", "Vdesign", "--Mdir", work, "-O3",
                    "--assert", "--no-timing", "--x-assign", "unique", "--x-initial", "unique",
                    "--timescale", "1ns/1ps", "--output-split", "0",
                    "-Wno-fatal", "-Werror-MULTITOP",
                    "-Werror-USERERROR", "-Werror-USERFATAL"};
  // clang-format on
  if (request.coverage) {
    // Verilator drops a package's counters unless a variable or parameter keeps the package alive,
    // and when 5.006 splits a block it can move a counter out of its branch.
    write_file(work / "keep.vlt",
               "`verilator_config\npublic_flat_rd -module \"*pkg*\" -var \"*\"\n");
    command = command +
              Arguments{"--coverage-line", "--coverage-toggle", "-fno-split", work / "keep.vlt"};
    // Each bit that may toggle has code of its own, and whole functions of that compile slowly.
    command = command + Arguments{"--output-split-cfuncs", "300"};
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
  // Cores from many hands have delays, and warnings of style that are not the user's concern here.
  if (request.form.has_own_ports()) {
    command = command + Arguments{"-Wno-lint", "-Wno-style", "-Wno-BLKANDNBLK"};
  }
  return command + request.verilator_arguments;
}

// Returns the file that Verilator is to read first. It finds nothing in the design's own.
std::string put_in_place(const Flattened& design, const std::vector<fs::path>& sources,
                         const fs::path& work, PlainNames& names) {
  for (const std::string& file : design.files) names.replace(file, "");
  for (const fs::path& source : sources) {
    if (source.extension() == ".sv" || source.extension() == ".v") names.replace(source, "");
  }
  const fs::path path = work / "flattened.sv";
  write_file(path, with_plain_names(design, names));
  return path;
}

// Returns whether the message named any.
bool drop_absent(Parameters& parameters, const std::string& message) {
  const std::size_t at = message.find("not found in the design:");
  const std::string absent =
      at == std::string::npos ? "" : message.substr(at, message.find('\n', at) - at) + " ";
  const auto is_absent = [&](const auto& entry) {
    return absent.find(" " + entry.first + " ") != std::string::npos;
  };
  return std::erase_if(parameters, is_absent) != 0;
}

// With `makes_code`, leaves the design's C++ in `work`.
//
// Verilator refuses a parameter that the top module lacks, so those are dropped for a second try. A
// design with its own ports gets more, as long as its sources can be repaired.
Verilated verilate(const BuildRequest& request, const fs::path& work, PlainNames& names,
                   Parameters& parameters, bool makes_code) {
  Arguments command = verilator_command(request, work);
  const std::vector<fs::path> sources = sources_for(request.form, request.sources);
  if (request.flattened) command.push_back(put_in_place(*request.flattened, sources, work, names));
  Repairs repairs(request, sources, names);
  Verilated verilated;
  for (;;) {
    Arguments values;
    for (const auto& [name, value] : parameters)
      values.push_back(fmt::format("-G{}={}", name, value));
    Arguments whole = command + values + repairs.arguments();
    Output output = capture({whole + Arguments{"--xml-only", "--xml-output", work / "design.xml"}});
    if (output.status == 0) {
      verilated.top = read_top_module(work / "design.xml");
      // What has been added to the text since keeps no state.
      if (request.flattened)
        verilated.top.has_hidden_state = request.flattened->top.has_hidden_state;
      verilated.top.has_hidden_state |= !request.c_sources.empty();
      // Verilator cannot save the state of a design that counts coverage.
      verilated.top.has_hidden_state |= request.coverage;
      if (!request.form.is_vector_unit() && !verilated.top.has_hidden_state)
        whole.emplace_back("--savable");
      if (makes_code) output = capture({whole});
    }
    if (output.status == 0) {
      verilated.warnings = names.restored(output.err, false);
      verilated.notes = repairs.notes();
      verilated.command = whole;
      return verilated;
    }
    if (drop_absent(parameters, output.err)) continue;
    if (request.form.has_own_ports() && repairs.repair(output.err)) continue;
    throw Error("{}", explained(names.restored(output.err, false)));
  }
}

// Verilator's run-time library is the same for every design, so it is compiled once and cached.
fs::path runtime_object(const BuildRequest& request, bool traces, const Arguments& compiler,
                        const fs::path& work) {
  std::string source = "#include <verilated.cpp>\n#include <verilated_threads.cpp>\n";
  if (request.coverage) source += "#include <verilated_cov.cpp>\n";
  if (!request.form.is_vector_unit()) {
    source += "#include <verilated_dpi.cpp>\n#include <verilated_save.cpp>\n";
  }
  if (traces) source += "#include <verilated_vcd_c.cpp>\n";
  const std::string identity = fmt::format(
      "{} {} {} {}", fmt::join(compiler, " "), source, read_file(glue_folder() / "hooks.h"),
      output_of({request.verilator, "--version"}, "Verilator does not run"));
  const fs::path cache = cache_folder();
  fs::path kept = cache / fmt::format("verilated-{:016x}.o", digest_of(identity));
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
  parts[design_part] =
      "#include <verilated.h>\n"
      "#define VL_READMEM_N(...) (PresilReadingMemory(), VL_READMEM_N(__VA_ARGS__))\n" +
      seeded_by_name(parts[design_part]);
  return parts;
}

// A port whose name is reserved in C++, such as `switch`, gets a prefix that the XML does not show.
std::string member_for(const std::string& port, const std::string& header) {
  const std::string prefixed = "__SYM__" + port;
  const bool is_reserved = header.find(prefixed) != std::string::npos &&
                           std::regex_search(header, std::regex(prefixed + "\\b"));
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
    text +=
        fmt::format(" tie_off(design->top->{});", member_for(name, read_file(work / "Vdesign.h")));
  }
  return text + "\n";
}

// As a C++ literal.
std::string quoted(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char byte : text) literal += fmt::format("\\{:03o}", byte);
  return literal + "\"";
}

std::string time_zero_settings(const TopModule& top, const PlainNames& names) {
  std::string text = "#define PRESIL_STOPS_AT_TIME_0";
  for (const auto& [file, line] : top.stops_at_time_zero) {
    text +=
        fmt::format(" {{{}, {}}},", quoted(fs::path(names.restored(file, false)).filename()), line);
  }
  return text + "\n";
}

std::string own_ports_settings(const BuildRequest& request, const TopModule& top,
                               const std::vector<std::string>& files, const fs::path& work) {
  const bool has_own_ports = request.form.has_own_ports();
  const PinList pins = pins_of(has_own_ports ? top : with_fpga_ports_only(top));
  const std::vector<Pin> clocks =
      has_own_ports ? request.clocks_among(pins) : std::vector<Pin>{{.name = clock_port}};
  const std::string header = read_file(work / "Vdesign.h");
  std::string clock_list;
  std::string inputs;
  std::string outputs;
  for (const Pin& pin : pins.all()) {
    const std::string member = member_for(pin.name, header);
    if (std::ranges::count(clocks, pin.name, &Pin::name) != 0) {
      clock_list += fmt::format(" X({}, {})", member, pin.first_word);
    } else {
      (pin.is_input ? inputs : outputs) +=
          fmt::format(" X({}, {}, {})", member, pin.first_word, pin.bits);
    }
  }
  std::set<std::string> folders;
  for (const std::string& file : files) folders.insert(quoted(fs::path(file).parent_path()));
  return fmt::format(
      "#define PRESIL_OWN_PORTS {}\n#define PRESIL_CLOCKS(X){}\n#define PRESIL_INPUTS(X){}\n"
      "#define PRESIL_OUTPUTS(X){}\n#define PRESIL_SAVES_STATE {:d}\n"
      "#define PRESIL_SOURCE_FOLDERS {}\n",
      quoted(pins.text()), clock_list, inputs, outputs, !top.has_hidden_state,
      fmt::join(folders, ", "));
}

std::vector<std::string> files_of(const BuildRequest& request, const TopModule& top,
                                  const PlainNames& names, const fs::path& work) {
  std::set<std::string> files(request.c_sources.begin(), request.c_sources.end());
  for (const fs::path& source : sources_for(request.form, request.sources)) files.insert(source);
  for (const std::string& file : top.files) {
    const std::string path = fs::absolute(names.restored(file, false));
    if (!path.starts_with(work.string())) files.insert(path);
  }
  return {files.begin(), files.end()};
}

// Returns the object, and adds the headers that it has read to `files`.
std::string compile_c_source(const std::string& source, const Arguments& includes,
                             const fs::path& stem, std::vector<std::string>& files) {
  const std::string object = stem.string() + ".o";
  const Arguments language{"-x", source.ends_with(".c") ? "c" : "c++"};
  const Output output = capture({Arguments{PRESIL_CXX, "-O2", "-g", "-fPIC", "-H"} + includes +
                                 language + Arguments{"-c", source, "-o", object}});
  std::string messages;
  std::istringstream lines(output.err);
  // For each header, -H prints some dots and its path.
  for (std::string line; std::getline(lines, line);) {
    const std::size_t space = line.find_first_not_of('.');
    if (space == 0 || space == std::string::npos || line[space] != ' ') {
      messages += line + "\n";
    } else if (!line.substr(space + 1).starts_with(stem.parent_path().string())) {
      files.push_back(fs::absolute(line.substr(space + 1)));
    }
  }
  if (output.status != 0) throw Error("cannot compile {}:\n{}", source, messages);
  return object;
}

}  // namespace

PinList pins_of(const Module& module) {
  PinList pins;
  for (const auto& [name, port] : module.ports) {
    if (port.direction != "inout" && port.bits != 0)
      pins.add(name, port.direction == "input", port.bits);
  }
  return pins;
}

TopModule describe(const BuildRequest& request) {
  const TemporaryFolder folder;
  Parameters parameters = request.form.parameters;
  PlainNames names(folder.path);
  return verilate(request, folder.path, names, parameters, false).top;
}

Flattened flatten(const BuildRequest& request) {
  const TemporaryFolder folder;
  Parameters parameters = request.form.parameters;
  PlainNames names(folder.path);
  const Verilated verilated = verilate(request, folder.path, names, parameters, false);
  return preprocess(verilated.command, verilated.top, names);
}

Form form_of(const fpga::Params& board) {
  return {board.dma.bus_bits,
          {{"DataWidth", board.dma.bus_bits},
           {"BurstBeats", board.dma.burst_beats},
           {"BurstsInFlight", board.dma.bursts_in_flight},
           {"Int8", board.interface == fpga::Interface::v2_int8 ? 1 : 0}}};
}

Form vector_form(bool mlu200) { return {0, {{"Mlu200", mlu200 ? 1 : 0}}}; }

Built build(const BuildRequest& request) {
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
  const Verilated verilated = verilate(request, work, names, parameters, true);
  Built built{verilated.warnings, verilated.notes, files_of(request, verilated.top, names, work)};
  const bool has_own_ports = request.form.has_own_ports();
  const Arguments undriven =
      has_own_ports ? Arguments() : check_ports(verilated.top, request.form.bus_bits);
  if (!undriven.empty()) {
    built.notes +=
        fmt::format("presil: these inputs are tied to 0: {}\n", fmt::join(undriven, ", "));
  }

  const std::string features = read_file(work / "Vdesign_classes.mk");
  if (features.find("VM_TRACE_FST = 1") != std::string::npos) {
    throw Error("leave out --trace-fst: `presil run --waves FILE.fst` writes FST");
  }
  const bool traces = features.find("VM_TRACE = 1") != std::string::npos;
  // clang-format off
  const Arguments compiler{
      PRESIL_CXX, "-std=c++20", "-w", "-fPIC", "-fvisibility=hidden",
      "-fno-c++-static-destructors",  // the design is still used at exit
      // A word that is loaded for one of its bytes would wait for each store to a byte of it.
      "-mllvm", "-x86-promote-anyext-load=false",
      "-I" + root + "/include", "-I" + root + "/include/vltstd", "-I" + glue_folder().string(),
      "-include", "hooks.h",
      traces ? "-DVM_TRACE=1" : "-DVM_TRACE=0",
      request.coverage ? "-DVM_COVERAGE=1" : "-DVM_COVERAGE=0"};
  // clang-format on
  std::array<std::string, 3> parts = generated_parts(work, names);
  built.code = parts[design_part];
  std::string settings = glue_settings(request, parameters, undriven, work);
  const bool has_pin_list = !request.form.is_vector_unit();
  settings += time_zero_settings(verilated.top, names);
  if (has_pin_list) settings += own_ports_settings(request, verilated.top, built.files, work);
  parts[design_part] = settings + parts[design_part] + "#include <glue.cpp>\n";
  const auto compile = [&](Part part, const char* level) {
    const std::string stem = work / fmt::format("part{:d}", static_cast<int>(part));
    write_file(stem + ".cc", request.c_header + parts[part]);
    output_of(compiler + Arguments{request.quick ? "-O0" : level, "-I" + work.string(), "-c",
                                   stem + ".cc", "-o", stem + ".o"},
              "cannot compile the Verilated design");
    return stem + ".o";
  };
  auto others = std::async(std::launch::async, [&] {
    return Arguments{runtime_object(request, traces, compiler, work), compile(trace_part, "-O1"),
                     compile(trace_start_part, "-O0")};
  });
  Arguments link{PRESIL_CXX, "-shared",          "-Wl,--no-undefined",       "-Wl,--wrap=open",
                 "-o",       work / "design.so", compile(design_part, "-O3")};
  if (has_pin_list) link.emplace_back("-Wl,--wrap=fopen");
  Arguments includes{"-I" + root + "/include/vltstd", "-I" + work.string()};
  for (const std::string& include : request.include_folders) includes.push_back("-I" + include);
  for (const std::string& source : request.c_sources) {
    link.push_back(
        compile_c_source(source, includes, work / fmt::format("dpi{}", link.size()), built.files));
  }
  output_of(link + others.get(),
            has_own_ports
                ? "cannot link the design; list the C or C++ files of its DPI functions in `rtl`"
                : "cannot link the design; it may call C functions (DPI), which are not supported");
  write_file(request.output, read_file(work / "design.so"));
  return built;
}

fs::path own_sources() { return install_root() / "share/presil/rtl"; }

std::string cached_own_design(const Form& form, bool coverage) {
  std::string identity = coverage ? own_sources() : "";
  for (const auto& [name, value] : form.parameters) identity += fmt::format("{} ", value);
  for (const fs::path& source : sources_for(form, {own_sources()})) identity += read_file(source);
  identity += identity_of_glue();
  const fs::path library =
      required_cache_folder() / fmt::format("design-{:016x}.so", digest_of(identity));
  if (!fs::exists(library)) {
    write_all(STDERR_FILENO, "presil: building the RTL in this form; that happens once\n");
    build({.sources = {own_sources()}, .output = library, .form = form, .coverage = coverage});
  }
  return library;
}

}  // namespace presil::rtl
