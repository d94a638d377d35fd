#include "traces/digests/golden.h"

#include <fmt/format.h>

#include <charconv>

#include "util/os/error.h"
#include "util/os/output_file.h"
#include "util/toml/toml_table.h"

namespace presil {
namespace {

constexpr std::uint64_t format_version = 1;
constexpr std::uint64_t largest = INT64_MAX;
constexpr std::size_t whole_digits = 16;
constexpr std::size_t mark_digits = 4;

std::vector<std::uint64_t> read_hex(TomlTable& table, std::string_view key, std::size_t count,
                                    std::size_t digits) {
  const std::string text = table.text(key);
  std::vector<std::uint64_t> values(count);
  bool sound = text.size() == count * digits;
  for (std::size_t i = 0; sound && i < count; ++i) {
    const char* const first = &text[i * digits];
    sound = std::from_chars(first, first + digits, values[i], 16).ptr == first + digits;
  }
  if (!sound) table.reject(key, fmt::format("must have {} hexadecimal digits", count * digits));
  return values;
}

Digests read_digests(TomlTable& table) {
  Digests digests{.operations = table.integer("operations", 0, largest)};
  const std::size_t count = (digests.operations + digests.step() - 1) / digests.step();
  const std::vector<std::uint64_t> cycles = table.integers("cycles", 0, largest);
  if (cycles.size() != count) table.reject("cycles", fmt::format("must have {} numbers", count));
  if (table.has("settings")) digests.definition = table.text("settings");
  if (table.has("output")) {
    digests.printed = {read_hex(table, "output", 1, whole_digits)[0], table.text("output_text")};
  }
  const bool has_pins = table.has("pins");
  digests.whole = {.data = read_hex(table, "data", 1, whole_digits)[0],
                   .timing = read_hex(table, "timing", 1, whole_digits)[0],
                   .pins = has_pins ? read_hex(table, "pins", 1, whole_digits)[0] : 0};
  const std::vector<std::uint64_t> data = read_hex(table, "data_marks", count, mark_digits);
  const std::vector<std::uint64_t> pins = has_pins
                                              ? read_hex(table, "pin_marks", count, mark_digits)
                                              : std::vector<std::uint64_t>(count);
  for (std::size_t i = 0; i < count; ++i) {
    digests.marks.push_back({.data = data[i], .cycles = cycles[i], .pins = pins[i]});
    digests.whole.cycles += cycles[i];
  }
  return digests;
}

std::string text_of(const std::string& name, const Digests& digests) {
  std::string data, pins;
  std::vector<std::uint64_t> cycles;
  for (const Mark& mark : digests.marks) {
    data += fmt::format("{:04x}", shortened(mark).data);
    pins += fmt::format("{:04x}", shortened(mark).pins);
    cycles.push_back(mark.cycles);
  }
  std::string text = fmt::format(
      "\n[[test]]\nname = {}\noperations = {}\ndata = \"{:016x}\"\ndata_marks = \"{}\"\n"
      "timing = \"{:016x}\"\ncycles = [{}]\n",
      toml_text(name), digests.operations, digests.whole.data, data, digests.whole.timing,
      fmt::join(cycles, ","));
  if (!digests.definition.empty())
    text += fmt::format("settings = {}\n", toml_text(digests.definition));
  if (digests.printed) {
    text += fmt::format("output = \"{:016x}\"\noutput_text = {}\n", digests.printed->digest,
                        toml_text(digests.printed->text));
  }
  if (digests.whole.pins == 0) return text;
  return text + fmt::format("pins = \"{:016x}\"\npin_marks = \"{}\"\n", digests.whole.pins, pins);
}

}  // namespace

Goldens read_goldens(const std::filesystem::path& path) try {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return {};
  TomlTable file(path, read_file(path));
  if (file.integer("format", format_version, largest) != format_version) {
    file.reject("format", fmt::format("is newer than {}, which this presil reads", format_version));
  }
  std::vector<TomlTable> tests = file.tables("test");
  file.finish();
  Goldens goldens;
  for (TomlTable& test : tests) {
    const std::string name = test.text("name");
    if (!goldens.emplace(name, read_digests(test)).second) test.reject("name", "is there twice");
    test.finish();
  }
  return goldens;
} catch (const Error& error) {
  throw Error("{}\n  restore the goldens, or delete the file and store new ones with --update",
              error.what());
}

void write_goldens(const std::filesystem::path& path, const Goldens& goldens) {
  OutputFile file(path);
  file.write(fmt::format("# Written by `presil regress --update`.\nformat = {}\n", format_version));
  for (const auto& [name, digests] : goldens) file.write(text_of(name, digests));
  file.commit();
}

}  // namespace presil
