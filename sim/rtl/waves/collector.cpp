#include "sim/rtl/waves/collector.h"

#include <csignal>

#include "sim/rtl/waves/last_steps.h"
#include "sim/rtl/waves/layout.h"
#include "sim/rtl/waves/merge.h"
#include "sim/rtl/waves/tap.h"
#include "traces/waves/reader.h"
#include "traces/waves/writer.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::rtl {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::uint64_t edges_in_view = 2 * 150;

struct RingSource : waves::Source {
  RingSource(Ring& ring, const std::atomic<bool>& stopping, bool& ended)
      : Source("the design's trace"), ring(ring), stopping(stopping), ended(ended) {}

  std::size_t read(char* to, std::size_t max_bytes) override {
    for (int waits = 0; ring.unread().empty(); ++waits) {
      ended = (stopping || ring.writer_has_gone()) && ring.unread().empty();
      if (ended) return 0;
      std::this_thread::sleep_for(waits < 50 ? 200us : 2ms);
    }
    const std::size_t count = ring.unread().copy(to, max_bytes);
    ring.consume(count);
    return count;
  }

  // So that a file which cannot be written does not hold up the program.
  void discard() {
    for (std::string sink(1 << 16, 0); read(sink.data(), sink.size()) != 0;) {
    }
  }

  Ring& ring;
  const std::atomic<bool>& stopping;
  bool& ended;
};

// An instance that is never clocked runs none of the design's code.
waves::Header signals_of(const Plugin& plugin, const std::string& scopes = "") {
  std::string vcd;
  {
    rtl::Design design(plugin, 1, 1000);
    design.watch({&vcd, [](void* self, const char* text, std::size_t size) {
                    static_cast<std::string*>(self)->append(text, size);
                  }});
    design.begin_waves(scopes);
  }
  return waves::Reader(std::make_unique<waves::TextSource>(vcd)).header();
}

// Verilator can leave out most of what is not wanted. How it spells a scope depends on its version,
// so each way is tried, and one is used only if it loses nothing.
std::string scopes_to_trace(const Plugin& plugin, const Layout& wanted,
                            const std::vector<std::string>& patterns) {
  if (patterns.empty()) return "";
  for (const char* prefix : {".", ""}) {
    std::string lines;
    for (const auto& [scope, whole] : wanted.scopes) {
      lines += fmt::format("{} {}{}\n", whole ? 99 : 1, prefix, scope);
    }
    try {
      const Layout got = lay_out(signals_of(plugin, lines), patterns);
      if (got.header.variables.size() == wanted.header.variables.size()) return lines;
    } catch (const Error&) {
      continue;
    }
  }
  return "";
}

// waves.fst, waves.2.fst, waves.3.fst
fs::path numbered(fs::path file, std::size_t ring) {
  if (ring == 0) return file;
  return file.replace_extension(fmt::format(".{}{}", ring + 1, file.extension().string()));
}

}  // namespace

WaveCollector::WaveCollector(std::vector<Design> designs, Settings& settings)
    : file_(settings.waves.file),
      scopes_(settings.waves.scopes),
      last_cycles_(settings.waves.last_cycles),
      operations_(settings.waves.operations.text) {
  waves::require_waves_name(file_);
  require_writable(waves::save_file_of(file_));
  for (Design& design : designs) {
    if (!design.plugin->can_trace()) {
      throw Error("{} cannot make waves; run `presil rtl build` again, without --no-waves",
                  settings.rtl.design);
    }
    waves::Header header = signals_of(*design.plugin);
    designs_.push_back({std::move(design), std::move(header), scopes_});
  }
  if (designs_.size() > 1) {
    parts_.emplace();
    share_out_scopes();
    return;
  }
  const Traced& only = designs_.at(0);
  settings.waves.traced_scopes =
      scopes_to_trace(*only.plugin, lay_out(only.header, scopes_), scopes_);
}

// A pattern may begin with a device's name. Else it is for each design that has such a scope.
void WaveCollector::share_out_scopes() {
  if (scopes_.empty()) return;
  for (Traced& design : designs_) design.scopes = {"presil"};
  for (const std::string& pattern : scopes_) {
    std::optional<Error> refusal;
    bool is_used = false;
    for (Traced& design : designs_) {
      std::string own = pattern == design.device ? "*" : pattern;
      if (own.starts_with(design.device + ".")) own.erase(0, design.device.size() + 1);
      const auto names_other = [&](const Traced& other) {
        return &other != &design && (pattern + ".").starts_with(other.device + ".");
      };
      if (std::ranges::any_of(designs_, names_other)) continue;
      try {
        lay_out(design.header, {own});
        design.scopes.push_back(own);
        is_used = true;
      } catch (const Error& error) {
        refusal = error;
      }
    }
    if (!is_used) throw Error("{}", refusal.value().what());
  }
}

WaveCollector::~WaveCollector() { stop(); }

int WaveCollector::add_ring() {
  for (Stream& stream : streams_) {
    if (stream.done && stream.thread.joinable()) stream.thread.join();
  }
  const std::size_t ring = streams_.size();
  Stream& stream = streams_.emplace_back(numbered(parts_ ? parts_->path / "part.fst" : file_, ring),
                                         designs_[ring % designs_.size()]);
  const int id = stream.ring->id();
  // The thread leaves every signal to the one that supervises the program.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  stream.thread = std::thread([this, &stream] {
    try {
      convert(stream);
    } catch (const std::exception& error) {
      stream.error = error.what();
      bool ended = false;
      RingSource(*stream.ring, stopping_, ended).discard();
    }
    stream.ring.reset();
    stream.done = true;
  });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return id;
}

void WaveCollector::stop() {
  stopping_ = true;
  for (Stream& stream : streams_) {
    if (stream.thread.joinable()) stream.thread.join();
  }
}

void WaveCollector::convert(Stream& stream) {
  // A killed process may leave half a line, or half of its declarations.
  bool ended = false;
  const auto unless_cut = [&](const auto& read) {
    try {
      return read();
    } catch (const Error&) {
      if (ended) return false;
      throw;
    }
  };
  std::optional<waves::Reader> reader;
  const auto read_declarations = [&] {
    reader.emplace(std::make_unique<RingSource>(*stream.ring, stopping_, ended));
    return true;
  };
  if (!unless_cut(read_declarations)) return;
  const Layout layout = lay_out(reader->header(), stream.design.scopes);
  waves::Writer writer(stream.file, layout.header);
  std::uint64_t start = reader->next_time().value_or(0);
  std::uint64_t time = start;
  std::uint64_t half_period = 1;
  const auto copy_steps = [&](auto& output) {
    for (output.at(start); unless_cut([&] { return reader->step(); }); time = reader->time()) {
      if (reader->time() != time) half_period = reader->time() - time;
      output.at(reader->time());
      for (const waves::Signal signal : reader->changed()) {
        const waves::Signal shown = layout.signals[signal];
        if (shown != Layout::left_out) output.set(shown, reader->value(signal));
      }
    }
  };
  if (last_cycles_ == 0) {
    copy_steps(writer);
  } else {
    LastSteps last(layout.header.shapes.size(), 2 * last_cycles_);
    copy_steps(last);
    start = last.write_to(writer);
  }
  const std::uint64_t end = time + half_period;  // or the last values would have no width
  writer.at(end);
  writer.close();
  stream.view_span = std::min(end - start, edges_in_view * half_period);
  stream.view_start = last_cycles_ == 0 ? start : end - stream.view_span;
  if (parts_) return;
  stream.note =
      write_save_file(stream.file, layout.header, groups_for(layout, stream.design.ports, scopes_),
                      stream.view_start, stream.view_span);
}

// Those of one board, which has a stream for each design. Returns the line for the user.
std::string WaveCollector::merge(std::size_t first_stream) {
  std::vector<WavePart> parts;
  std::vector<waves::Group> groups;
  const Stream* shown = nullptr;
  const std::size_t end = std::min(first_stream + designs_.size(), streams_.size());
  for (std::size_t i = first_stream; i < end; ++i) {
    const Stream& stream = streams_[i];
    if (!fs::exists(stream.file)) continue;
    if (shown == nullptr || stream.view_start > shown->view_start) shown = &stream;
    std::string scope = stream.design.device;
    std::ranges::replace(scope, '.', '_');
    parts.push_back({stream.file, lay_out(stream.design.header, {}).top, scope});
    groups.push_back({.name = scope, .patterns = {scope + ".presil"}, .decimal = true});
    for (waves::Group group : stream.design.ports) {
      group.name = scope + ": " + group.name;
      for (std::string& pattern : group.patterns) pattern.insert(0, scope + ".");
      groups.push_back(std::move(group));
    }
  }
  if (shown == nullptr) return "";
  for (const std::string& scope : scopes_) groups.push_back({scope, {scope, "*." + scope}});
  const fs::path file = numbered(file_, first_stream / designs_.size());
  return write_save_file(file, merge_waves(parts, file), groups, shown->view_start,
                         shown->view_span);
}

void WaveCollector::write_empty() {
  const Traced& design = designs_[0];
  const Layout layout = lay_out(design.header, design.scopes);
  waves::Writer writer(file_, layout.header);
  for (waves::Signal signal = 0; signal < layout.header.shapes.size(); ++signal) {
    const std::uint32_t bits = layout.header.shapes[signal].bits;
    writer.set(signal, bits == 0 ? "nan" : std::string(bits, 'x'));
  }
  writer.at(1);
  writer.close();
  write_save_file(file_, layout.header, groups_for(layout, design.ports, scopes_), 0, 1);
}

std::string WaveCollector::finish(bool run_failed) {
  stop();
  if (streams_.empty() && run_failed) return "";
  for (std::size_t i = 0; parts_ && i < streams_.size(); i += designs_.size()) {
    streams_[i].note = merge(i);
  }
  std::string text;
  if (streams_.empty() || (streams_[0].note + streams_[0].error).empty()) {
    write_empty();
    text = fmt::format("presil: {} has no activity, since {}\n", file_.string(),
                       operations_.empty() ? "no RTL that was to be traced ever ran"
                                           : "no operation in " + operations_ + " ran on the RTL");
  }
  for (const Stream& stream : streams_) {
    if (!stream.error.empty()) throw Error("{}", stream.error);
    text += stream.note;
  }
  return text;
}

}  // namespace presil::rtl
