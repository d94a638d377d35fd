#include "sim/rtl/build/own_ports.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "sim/rtl/build/cache.h"
#include "sim/rtl/build/refusals.h"
#include "sim/rtl/build/sources.h"
#include "sim/rtl/build/wrapper.h"
#include "sim/rtl/plugin/plugin.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/process.h"

namespace presil::rtl {
namespace {

namespace fs = std::filesystem;

BuildRequest request_for(const DesignSources& sources) {
  BuildRequest request{.include_folders = sources.include_folders,
                       .form = {.bus_bits = Plugin::with_own_ports},
                       .top = sources.top};
  for (const std::string& file : sources.files) {
    const fs::path extension = fs::path(file).extension();
    const bool is_code = extension == ".c" || extension == ".cc" || extension == ".cpp";
    (is_code ? request.c_sources : request.sources).push_back(file);
  }
  for (const std::string& define : sources.defines)
    request.verilator_arguments.push_back("-D" + define);
  for (const std::string& value : sources.parameters) {
    if (!is_for_an_interface(value)) request.verilator_arguments.push_back("-G" + value);
  }
  return request;
}

// Starting Verilator to ask for its version would take longer than the rest of a run's start.
std::string identity_of_verilator(const std::string& name) {
  const fs::path program = find_in_path(name);
  if (program.empty())
    throw Error("cannot build a design without Verilator; install the package verilator");
  return fmt::format("{} {}", program.string(),
                     fs::last_write_time(program).time_since_epoch().count());
}

// All that bears on the library but the content of its files.
std::string identity_of(const BuildRequest& request, const WiringKeys& keys) {
  std::string text = identity_of_verilator(request.verilator) + identity_of_glue();
  const auto add = [&](const std::vector<std::string>& words) {
    text += fmt::format("\n{}\n", fmt::join(words, "\t"));
  };
  for (const fs::path& source : find_sources(request.sources)) text += source.string() + "\t";
  add(request.c_sources);
  add(request.include_folders);
  add(request.verilator_arguments);
  add(keys.clocks.value_or(Words{"by their names"}));
  return text + fmt::format("{} {}", request.top, request.coverage);
}

// A file that has gone gives a name that no library has.
fs::path library_for(const std::string& identity, const std::vector<std::string>& files) {
  std::string text = identity;
  for (const std::string& file : files) {
    const std::string content = fs::exists(file) ? read_file(file) : "gone";
    text += fmt::format("{} {} {:x}\n", file, content.size(), digest_of(content));
  }
  return required_cache_folder() / fmt::format("design-{:016x}.so", digest_of(text));
}

std::vector<std::string> files_listed_in(const fs::path& list) {
  std::vector<std::string> files;
  std::istringstream names(fs::exists(list) ? read_file(list) : "");
  for (std::string file; std::getline(names, file, '\0');) files.push_back(file);
  return files;
}

DesignPorts described(const DesignSources& sources) {
  const Wrapped wrapped = with_plain_ports(request_for(sources), sources.parameters);
  return {wrapped.top, wrapped.pins};
}

// Does a file that declares it so much as mention a bus?
bool may_have_a_bus(const std::string& module, const DesignSources& sources) {
  static const std::regex signal("a[rw]_?valid|penable|axi|apb", std::regex::icase);
  const std::regex heading("module\\s+" + module + "\\b");
  for (const fs::path& source : find_sources(request_for(sources).sources)) {
    const std::string code = without_comments(read_file(source));
    if (std::regex_search(code, heading)) return std::regex_search(code, signal);
  }
  return true;
}

// Of the modules that Verilator's refusal names as possible tops, those that a driver could reach.
std::vector<DesignPorts> tops_with_slaves(DesignSources sources, const std::string& refusal) {
  static const std::regex candidate("Top module '([^']+)'");
  std::vector<DesignPorts> tops;
  for (std::sregex_iterator it(refusal.begin(), refusal.end(), candidate), end; it != end; ++it) {
    sources.top = it->str(1);
    DesignPorts ports;
    try {
      ports = described(sources);
    } catch (const Error& error) {
      if (!may_have_a_bus(sources.top, sources)) continue;
      throw Error("{} may be the top module; if it is not, name that with --top. {}", sources.top,
                  error.what());
    }
    const std::vector<Bus> buses = find_buses(ports.pins, {});
    if (!std::ranges::all_of(buses, &Bus::is_master)) tops.push_back(std::move(ports));
  }
  return tops;
}

}  // namespace

DesignPorts ports_of(const DesignSources& sources) {
  try {
    return described(sources);
  } catch (const Error& refusal) {
    std::vector<DesignPorts> tops = tops_with_slaves(sources, refusal.what());
    if (tops.size() != 1) throw;
    return std::move(tops[0]);
  }
}

BuildRequest request_for(const DesignSources& sources, const WiringKeys& keys) {
  BuildRequest request = with_plain_ports(request_for(sources), sources.parameters).request;
  request.clocks_among = [keys](const PinList& pins) { return wire(pins, keys).clocks; };
  return request;
}

std::string cached_design(const std::string& name, const DesignSources& sources,
                          const WiringKeys& keys, bool coverage) {
  BuildRequest request = request_for(sources);
  request.coverage = coverage;
  const std::string identity =
      identity_of(request, keys) + fmt::to_string(fmt::join(sources.parameters, "\t"));
  const fs::path list =
      required_cache_folder() / fmt::format("design-{:016x}.files", digest_of(identity));
  if (const fs::path kept = library_for(identity, files_listed_in(list)); fs::exists(kept))
    return kept;

  write_all(STDERR_FILENO, fmt::format("presil: building {}\n", name));
  request = request_for(sources, keys);
  request.coverage = coverage;
  request.output = required_cache_folder() / fmt::format("building-{}.so", getpid());
  const auto start = fs::file_time_type::clock::now();
  const Built built = build(request);
  write_all(STDERR_FILENO, built.notes);
  const fs::path library = library_for(identity, built.files);
  std::string names;
  for (const std::string& file : built.files) {
    if (fs::last_write_time(file) > start &&
        fs::last_write_time(file) <= fs::file_time_type::clock::now()) {
      fs::remove(request.output);
      throw Error("{} has changed while the design was being built; run it again", file);
    }
    names += file + '\0';
  }
  fs::rename(request.output, library);
  write_file(list, names);
  return library;
}

}  // namespace presil::rtl
