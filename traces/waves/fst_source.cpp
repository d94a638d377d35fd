// The FST library exits, crashes or spins on a damaged file, and calls back where a reader needs to
// pull. So it runs in a child process, which writes the file as VCD to a pipe.
#include <fcntl.h>
#include <fmt/format.h>
#include <fstapi.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include "traces/waves/source.h"
#include "traces/waves/vcd_text.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/process.h"

namespace presil::waves {
namespace {

namespace fs = std::filesystem;

constexpr int pipe_descriptor = 3;
constexpr int exit_time_unit = 7;

class Decoder {
 public:
  // The library unpacks a whole block before it gives a value of it.
  explicit Decoder(std::uint64_t file_bytes)
      : patience_seconds_(std::min<time_t>(2 + static_cast<time_t>(file_bytes >> 20), 60)) {}

  [[noreturn]] void run(const char* path) {
    note_progress();
    void* file = fstReaderOpen(path);
    if (file == nullptr) _exit(1);
    const int digits = fstReaderGetTimescale(file) + 15;
    if (digits < 0 || digits > 17) _exit(exit_time_unit);
    out_.text = fmt::format("$timescale 1{:0<{}} fs $end\n$timezero {} $end\n", "", digits,
                            fstReaderGetTimezero(file));
    while (const fstHier* entry = fstReaderIterateHier(file)) declare(*entry);
    out_.text += "$enddefinitions $end\n";
    fstReaderSetFacProcessMaskAll(file);
    fstReaderIterBlocksSetNativeDoublesOnCallback(file, 1);
    if (fstReaderIterBlocks2(file, on_value, on_text, this, nullptr) == 0) _exit(1);
    if (time_ && fstReaderGetEndTime(file) > *time_) out_.time(fstReaderGetEndTime(file));
    flush();
    _exit(fstReaderGetFseekFailed(file));
  }

 private:
  // The process dies if it computes for that long with no output.
  void note_progress() const {
    const itimerval timer{.it_value = {.tv_sec = patience_seconds_}};
    setitimer(ITIMER_PROF, &timer, nullptr);
  }

  void declare(const fstHier& entry) {
    if (entry.htyp == FST_HT_UPSCOPE) out_.text += "$upscope $end\n";
    if (entry.htyp == FST_HT_SCOPE) {
      out_.text += fmt::format("$scope module {} $end\n", entry.u.scope.name);
    }
    if (entry.htyp != FST_HT_VAR) return;
    Shape shape{Type::bits, entry.u.var.length};
    switch (entry.u.var.typ) {
      case FST_VT_VCD_REAL:
      case FST_VT_VCD_REAL_PARAMETER:
      case FST_VT_VCD_REALTIME:
      case FST_VT_SV_SHORTREAL:
        shape = {Type::real, 0};
        break;
      case FST_VT_VCD_EVENT:
        shape = {Type::event, 1};
        break;
      default:
        if (entry.u.var.typ == FST_VT_GEN_STRING) shape = {Type::text, 0};
    }
    if (entry.u.var.is_alias == 0) shapes_.push_back(shape);
    const Signal signal = entry.u.var.handle - 1;
    out_.variable(shape_of(signal), signal, entry.u.var.name);
  }

  Shape shape_of(Signal signal) {
    if (signal >= shapes_.size()) _exit(1);
    return shapes_[signal];
  }

  static void on_value(void* self, std::uint64_t time, fstHandle handle,
                       const unsigned char* value) {
    auto& decoder = *static_cast<Decoder*>(self);
    const Shape shape = decoder.shape_of(handle - 1);
    if (shape.type != Type::real) return on_text(self, time, handle, value, shape.bits);
    double real = 0;
    std::memcpy(&real, value, sizeof(real));
    decoder.change(time, handle - 1, fmt::to_string(real));
  }

  static void on_text(void* self, std::uint64_t time, fstHandle handle, const unsigned char* value,
                      std::uint32_t length) {
    static_cast<Decoder*>(self)->change(time, handle - 1,
                                        {reinterpret_cast<const char*>(value), length});
  }

  void change(std::uint64_t time, Signal signal, std::string_view value) {
    if (time != time_) out_.time(*(time_ = time));
    const Shape shape = shape_of(signal);
    if (shape != Shape{Type::bits, 0}) out_.change(shape.type, signal, value);
    if (out_.text.size() > 1 << 16) flush();
  }

  void flush() {
    if (!write_all(pipe_descriptor, out_.text)) _exit(1);
    out_.text.clear();
    note_progress();
  }

  time_t patience_seconds_;
  VcdText out_;
  std::vector<Shape> shapes_;
  std::optional<std::uint64_t> time_;
};

[[noreturn]] void decode(const fs::path& path, int out, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGPROF, SIG_DFL);
  // The name may be one of /dev/fd, so it is resolved while the descriptors are still there.
  std::error_code ignored;
  const fs::path file = fs::canonical(path, ignored);
  dup2(out, pipe_descriptor);
  close_range(pipe_descriptor + 1, ~0U, 0);
  const int nothing = open("/dev/null", O_WRONLY);
  dup2(nothing, STDOUT_FILENO);
  dup2(nothing, STDERR_FILENO);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  try {
    Decoder(fs::file_size(file)).run(file.c_str());
  } catch (...) {
    _exit(1);
  }
}

class FstSource : public Source {
 public:
  explicit FstSource(const fs::path& path) : Source(path, true) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) failed();
    pipe_ = Descriptor(ends[0]);
    const Descriptor out(ends[1]);
    fcntl(out.get(), F_SETPIPE_SZ, 1 << 20);
    const pid_t parent = getpid();
    child_ = fork();
    if (child_ < 0) failed();
    if (child_ == 0) decode(path, out.get(), parent);
  }

  ~FstSource() override {
    if (child_ == 0) return;
    kill(child_, SIGKILL);
    wait_for(child_);
  }

  std::size_t read(char* to, std::size_t most) override {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(pipe_.get(), to, most));
    if (count < 0) failed();
    if (count > 0 || child_ == 0) return count;
    const int status = wait_for(std::exchange(child_, 0));
    if (status == exit_time_unit) throw Error("{} has a time unit outside 1 fs to 100 s", name);
    if (status != 0) throw Error("{} is a damaged FST file", name);
    return 0;
  }

 private:
  [[noreturn]] void failed() const {
    throw Error("cannot read {}: {}", name, std::strerror(errno));
  }

  Descriptor pipe_;
  pid_t child_ = 0;
};

}  // namespace

bool is_whole_fst(const fs::path& path) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(path, error);
  if (error) return false;
  std::ifstream file(path, std::ios::binary);
  bool has_names = false;
  for (std::uint64_t at = 0; at != size;) {
    // A block's type, and its length without that byte.
    std::array<unsigned char, 9> head{};
    file.seekg(static_cast<std::streamoff>(at));
    if (!file.read(reinterpret_cast<char*>(head.data()), head.size())) return false;
    std::uint64_t length = 0;
    for (std::size_t i = 1; i < head.size(); ++i) length = length << 8 | head[i];
    if (length < 8 || length >= size - at) return false;
    const bool is_known = head[0] <= FST_BL_VCDATA_DYN_ALIAS2 || head[0] == FST_BL_ZWRAPPER;
    if (!is_known) return false;
    has_names |= head[0] == FST_BL_HIER || head[0] == FST_BL_HIER_LZ4 ||
                 head[0] == FST_BL_HIER_LZ4DUO || head[0] == FST_BL_ZWRAPPER;
    at += 1 + length;
  }
  return has_names;
}

std::unique_ptr<Source> open_fst(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    throw Error("{} is not VCD, and FST cannot be read from a pipe or a device", path.string());
  }
  if (!is_whole_fst(path)) {
    throw Error("{} is not a whole FST file: it is cut short or damaged", path.string());
  }
  return std::make_unique<FstSource>(path);
}

}  // namespace presil::waves
