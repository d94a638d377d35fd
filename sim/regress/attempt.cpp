#include "sim/regress/attempt.h"

#include <fcntl.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "sim/regress/pool.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::regress {
namespace {

Descriptor new_file(const std::filesystem::path& path) {
  Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666));
  if (file.get() < 0) throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
  return file;
}

}  // namespace

std::string Attempt::last_lines() const {
  constexpr std::streamoff max_bytes = 4000;
  std::ifstream file(output, std::ios::ate);
  const std::streamoff start = std::max<std::streamoff>(0, file.tellg() - max_bytes);
  std::string text(max_bytes, 0);
  text.resize(file.seekg(start).read(text.data(), max_bytes).gcount());
  return start == 0 ? text : "...\n" + text.substr(text.find('\n') + 1);
}

Attempt Bench::run(const Test& test, const std::string& name, Words options) const {
  Attempt attempt{.output = folder / (name + ".txt")};
  const std::filesystem::path report = folder / (name + ".json");
  const Descriptor input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor output = new_file(attempt.output);
  const bool keeps_apart = name == "run" && test.entry->compares_output;
  const Descriptor printed = keeps_apart ? new_file(folder / "stdout.txt") : Descriptor();
  std::filesystem::remove(report);
  options.insert(options.end(), {"--digests", "--report", report});
  const Words command = command_of(test, options);
  if (name != "run") write_all(output.get(), "$ " + shell_text(command) + "\n");
  Command process{
      .argv = command,
      .environment = {{"PRESIL_SEED", std::to_string(test.seed)}, {"PRESIL_TEST_FOLDER", folder}},
      .directory = suite_folder,
      .stdio = {input.get(), (keeps_apart ? printed : output).get(), output.get()}};
  process.environment.insert(test.added_environment.begin(), test.added_environment.end());
  attempt.status = run_presil(process);
  attempt.report = read_report(report);
  return attempt;
}

}  // namespace presil::regress
