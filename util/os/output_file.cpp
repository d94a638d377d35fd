#include "util/os/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "util/os/error.h"

namespace presil {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t buffer_bytes = 64 << 10;
constexpr std::size_t longest_stem = 200;  // a name has at most 255 bytes

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)), target_(path_) {
  std::error_code ignored;
  if (fs::is_symlink(path_, ignored) && fs::is_regular_file(path_, ignored) &&
      !path_.native().starts_with("/dev/")) {
    target_ = fs::canonical(path_, ignored);
  }
  const fs::file_status status = fs::symlink_status(target_, ignored);
  if (!fs::exists(status) || fs::is_regular_file(status)) {
    draft_ =
        target_.parent_path() /
        fmt::format("{}.partial-{}", target_.filename().native().substr(0, longest_stem), gettid());
  }
  const int stream = standard_stream(path_);
  if (stream >= 0) draft_.clear();
  const fs::path& opened = draft_.empty() ? path_ : draft_;
  file_ = Descriptor(stream >= 0
                         ? fcntl(stream, F_DUPFD_CLOEXEC, 3)
                         : open(opened.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file_.get() < 0) fail();
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::fail() const {
  throw Error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

void OutputFile::put(std::string_view text) {
  if (!write_all(file_.get(), text)) fail();
}

void OutputFile::write(std::string_view text) {
  if (buffer_.size() + text.size() > buffer_bytes) flush();
  if (text.size() > buffer_bytes) return put(text);
  buffer_ += text;
}

void OutputFile::flush() {
  put(buffer_);
  buffer_.clear();
}

void OutputFile::commit() {
  flush();
  // A network file system may report a full disk only when a descriptor is closed.
  if (close(dup(file_.get())) != 0) fail();
  if (!draft_.empty() && rename(draft_.c_str(), target_.c_str()) != 0) fail();
  draft_.clear();
}

fs::path OutputFile::commit_beside() {
  std::error_code ignored;
  fs::path kept = fs::exists(target_, ignored) ? std::exchange(draft_, {}) : fs::path();
  commit();
  return kept;
}

}  // namespace presil
