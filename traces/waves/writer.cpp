#include "traces/waves/writer.h"

#include <fstapi.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "traces/waves/source.h"
#include "traces/waves/vcd_text.h"
#include "util/os/error.h"
#include "util/os/output_file.h"

namespace presil::waves {

class Writer::Format {
 public:
  virtual ~Format() = default;
  virtual void enter(const std::string& scope) = 0;
  virtual void leave() = 0;
  virtual void declare(Shape shape, Signal signal, const std::string& reference) = 0;
  virtual void end_declarations() {}
  virtual void time(std::uint64_t time) = 0;
  virtual void change(Type type, Signal signal, std::string_view value) = 0;
  virtual void close() = 0;
};

namespace {

namespace fs = std::filesystem;

// The tick is ten to this power, in femtoseconds.
int digits_of(std::uint64_t tick_fs) {
  const std::string text = std::to_string(tick_fs);
  if (text.find_last_not_of('0') != 0 || text[0] != '1') {
    throw Error("waves cannot have a time unit of {}", time_text(tick_fs));
  }
  return static_cast<int>(text.size()) - 1;
}

class Vcd : public Writer::Format {
 public:
  Vcd(const fs::path& path, const Header& header) : file_(path) {
    out_.text =
        fmt::format("$version presil $end\n$timescale {} $end\n", time_text(header.tick_fs));
    if (header.time_zero != 0) out_.text += fmt::format("$timezero {} $end\n", header.time_zero);
  }

  void enter(const std::string& scope) override {
    out_.text += fmt::format("$scope module {} $end\n", scope);
  }
  void leave() override { out_.text += "$upscope $end\n"; }
  void declare(Shape shape, Signal signal, const std::string& reference) override {
    out_.variable(shape, signal, reference);
  }
  void end_declarations() override { out_.text += "$enddefinitions $end\n"; }

  void time(std::uint64_t time) override {
    if (out_.text.size() > 1 << 16) {
      file_.write(out_.text);
      out_.text.clear();
    }
    out_.time(time);
  }

  void change(Type type, Signal signal, std::string_view value) override {
    out_.change(type, signal, value);
  }

  void close() override {
    file_.write(out_.text);
    file_.commit();
  }

 private:
  OutputFile file_;
  VcdText out_;
};

// A file system that does not count its blocks has a capacity of 0.
bool is_full(const fs::space_info& space) { return space.capacity != 0 && space.free == 0; }

class Fst : public Writer::Format {
 public:
  Fst(const fs::path& path, const Header& header)
      : path_(path),
        output_(path),
        draft_(output_.draft().empty() ? path : output_.draft()),
        file_(fstWriterCreate(draft_.c_str(), 1)),
        handles_(header.shapes.size()) {
    if (file_ == nullptr) throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
    fstWriterSetPackType(file_, FST_WR_PT_LZ4);
    fstWriterSetVersion(file_, "presil");
    fstWriterSetTimescale(file_, digits_of(header.tick_fs) - 15);
    fstWriterSetTimezero(file_, header.time_zero);
  }

  ~Fst() override { fstWriterClose(file_); }

  // The library keeps the declarations in a second file, which it maps as it closes. If a full disk
  // has cut that short, closing would end this process, so the writer is abandoned.
  void end_declarations() override {
    std::error_code ignored;
    if (std::fflush(nullptr) == 0 && !is_full(fs::space(draft_, ignored))) return;
    file_ = nullptr;
    fs::remove(draft_.native() + ".hier", ignored);
    throw Error("cannot write {}; is the disk full?", path_.string());
  }

  void enter(const std::string& scope) override {
    fstWriterSetScope(file_, FST_ST_VCD_MODULE, scope.c_str(), nullptr);
  }
  void leave() override { fstWriterSetUpscope(file_); }

  void declare(Shape shape, Signal signal, const std::string& reference) override {
    const fstVarType type = shape.type == Type::bits    ? FST_VT_VCD_WIRE
                            : shape.type == Type::real  ? FST_VT_VCD_REAL
                            : shape.type == Type::event ? FST_VT_VCD_EVENT
                                                        : FST_VT_GEN_STRING;
    if (handles_[signal] == 0) value_bytes_ += shape.bits + 8;
    handles_[signal] = fstWriterCreateVar(file_, type, FST_VD_IMPLICIT, shape.bits,
                                          reference.c_str(), handles_[signal]);
  }

  void time(std::uint64_t time) override {
    // The library would keep up to an eighth of the machine's memory in one block, and walks it
    // once for each signal. So a block should fit the cache, but each starts with every value.
    if (block_bytes_ > std::max<std::size_t>(4 << 20, 32 * value_bytes_)) {
      fstWriterFlushContext(file_);
      block_bytes_ = 0;
    }
    fstWriterEmitTimeChange(file_, time);
    block_bytes_ += 8;
  }

  void change(Type type, Signal signal, std::string_view value) override {
    block_bytes_ += value.size() + 5;
    if (type == Type::text) {
      fstWriterEmitVariableLengthValueChange(file_, handles_[signal], value.data(), value.size());
    } else if (type == Type::real) {
      const double real = std::strtod(std::string(value).c_str(), nullptr);
      fstWriterEmitValueChange(file_, handles_[signal], &real);
    } else {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it knows the width
      fstWriterEmitValueChange(file_, handles_[signal], value.data());
    }
  }

  void close() override {
    fstWriterClose(std::exchange(file_, nullptr));
    // The library does not say when a write has failed.
    if (!is_whole_fst(draft_)) throw Error("cannot write {}; is the disk full?", path_.string());
    output_.commit();
  }

 private:
  fs::path path_;
  OutputFile output_;
  fs::path draft_;
  void* file_;
  std::vector<fstHandle> handles_;
  std::size_t value_bytes_ = 0;
  std::size_t block_bytes_ = 0;
};

// Scopes that hold no variable are left out.
void declare_all(Writer::Format& format, const Header& header) {
  std::vector<std::vector<const Variable*>> variables(header.scopes.size());
  std::vector<std::vector<std::uint32_t>> children(header.scopes.size());
  for (const Variable& variable : header.variables) variables[variable.scope].push_back(&variable);
  for (std::uint32_t scope = header.scopes.size() - 1; scope != 0; --scope) {
    if (variables[scope].empty() && children[scope].empty()) continue;
    children[header.scopes[scope].parent].push_back(scope);
  }
  const auto declare = [&](const auto& self, std::uint32_t scope) -> void {
    for (const Variable* variable : variables[scope]) {
      format.declare(header.shapes[variable->signal], variable->signal,
                     variable->name + (variable->range ? " " : "") + range_text(*variable));
    }
    for (; !children[scope].empty(); children[scope].pop_back()) {
      format.enter(header.scopes[children[scope].back()].name);
      self(self, children[scope].back());
      format.leave();
    }
  };
  declare(declare, 0);
  format.end_declarations();
}

}  // namespace

void require_waves_name(const fs::path& path) {
  if (path.extension() != ".fst" && path.extension() != ".vcd") {
    throw Error("the name of a waveform must end in .fst or .vcd, and {} does not", path.string());
  }
  require_writable(path);
  std::error_code ignored;
  if (path.extension() == ".fst" && fs::is_other(path, ignored)) {
    throw Error("{} is a pipe or a device, which can take VCD but not FST", path.string());
  }
}

Writer::Writer(const fs::path& path, const Header& header)
    : shapes_(header.shapes), values_(header.shapes.size()) {
  require_waves_name(path);
  digits_of(header.tick_fs);
  if (path.extension() == ".fst") {
    format_ = std::make_unique<Fst>(path, header);
  } else {
    format_ = std::make_unique<Vcd>(path, header);
  }
  declare_all(*format_, header);
}

Writer::~Writer() = default;

void Writer::at(std::uint64_t time) {
  if (time == time_) return;
  if (time < time_) throw Error("waves cannot go back in time, from {} to {}", *time_, time);
  format_->time(*(time_ = time));
}

void Writer::set(Signal signal, std::uint64_t number) {
  const std::uint32_t bits = shapes_.at(signal).bits;
  if (bits == 0) return set(signal, std::to_string(number));
  // Eight digits at a time: each byte keeps one bit of the eight, and is then tested for it.
  digits_.assign(std::max(bits, 64U), '0');
  for (char* to = digits_.data() + digits_.size(); number != 0; number >>= 8) {
    const std::uint64_t spread = (number & 0xFF) * 0x0101'0101'0101'0101 & 0x0102'0408'1020'4080;
    const std::uint64_t text =
        ((spread + 0x7F7F'7F7F'7F7F'7F7F) >> 7 & 0x0101'0101'0101'0101) | 0x3030'3030'3030'3030;
    std::memcpy(to -= 8, &text, 8);
  }
  set(signal, std::string_view(digits_).substr(digits_.size() - bits));
}

void Writer::set(Signal signal, std::string_view value) {
  const Shape shape = shapes_.at(signal);
  if (shape.bits != 0 && value.size() != shape.bits) {
    throw Error("a signal of {} bits cannot take a value of {}", shape.bits, value.size());
  }
  if (!time_) at(0);
  if (shape.type != Type::event && values_[signal] == value) return;
  values_[signal] = value;
  format_->change(shape.type, signal, value);
}

void Writer::close() {
  if (!format_) return;
  if (!time_) at(0);
  std::exchange(format_, nullptr)->close();
}

}  // namespace presil::waves
