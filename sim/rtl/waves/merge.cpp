#include "sim/rtl/waves/merge.h"

#include <deque>

#include "traces/waves/reader.h"
#include "traces/waves/writer.h"

namespace presil::rtl {
namespace {

void append(waves::Header& whole, const waves::Header& header, const WavePart& part) {
  whole.tick_fs = header.tick_fs;
  const auto root = static_cast<std::uint32_t>(whole.scopes.size());
  whole.scopes.push_back({part.scope});
  std::vector<std::uint32_t> scopes{root};
  for (const waves::Scope& scope : std::span(header.scopes).subspan(1)) {
    const bool is_top = scope.parent == 0 && scope.name == part.top;
    if (!is_top) whole.scopes.push_back({scope.name, scopes[scope.parent]});
    scopes.push_back(is_top ? root : whole.scopes.size() - 1);
  }
  for (waves::Variable variable : header.variables) {
    variable.scope = scopes[variable.scope];
    variable.signal += whole.shapes.size();
    whole.variables.push_back(std::move(variable));
  }
  whole.shapes.insert(whole.shapes.end(), header.shapes.begin(), header.shapes.end());
}

}  // namespace

waves::Header merge_waves(const std::vector<WavePart>& parts, const std::filesystem::path& file) {
  std::deque<waves::Reader> readers;
  std::vector<waves::Signal> first_signals;
  waves::Header header;
  for (const WavePart& part : parts) {
    first_signals.push_back(header.shapes.size());
    append(header, readers.emplace_back(part.file).header(), part);
  }
  const auto next_time = [](const waves::Reader& reader) {
    return reader.next_time().value_or(~std::uint64_t{0});
  };
  waves::Writer writer(file, header);
  while (true) {
    const auto earliest = std::ranges::min_element(readers, {}, next_time);
    if (!earliest->step()) break;
    writer.at(earliest->time());
    const waves::Signal first = first_signals[earliest - readers.begin()];
    for (const waves::Signal signal : earliest->changed())
      writer.set(first + signal, earliest->value(signal));
  }
  writer.close();
  return header;
}

}  // namespace presil::rtl
