#include "sim/regress/folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "sim/os/error.h"
#include "sim/os/output_file.h"
#include "traces/events/hash.h"

namespace presil::regress {
namespace fs = std::filesystem;
namespace {

constexpr auto own_names = std::to_array({"state", "tests", "junit.xml", "report.html"});
constexpr std::size_t longest_name = 150;

}  // namespace

void Folder::lock() try {
  const fs::path marker = path_ / ".presil-regress";
  for (const char* name : own_names) {
    if (fs::exists(marker) || !fs::exists(path_ / name)) continue;
    throw Error("{} is not from presil, and would be replaced; give --out another folder",
                (path_ / name).string());
  }
  fs::create_directories(path_);
  lock_ = Descriptor(open(marker.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock_.get() < 0) throw Error("cannot write in {}: {}", path_.string(), std::strerror(errno));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error("another `presil regress` is using {}; give --out another folder", path_.string());
  }
} catch (const fs::filesystem_error& error) {
  throw Error("cannot use {}: {}", path_.string(), error.code().message());
}

bool Folder::prepare(bool may_resume) const {
  const bool resumes = may_resume && fs::exists(state() / "unfinished");
  for (const std::string_view name : own_names) {
    if (!resumes || name != "state") fs::remove_all(path_ / name);
  }
  fs::create_directories(state());
  write_file(state() / "unfinished", "");
  return resumes;
}

void Folder::mark_finished() const { fs::remove(state() / "unfinished"); }

std::string Folder::folder_of(const std::string& test_id) {
  std::string name = test_id;
  const auto is_odd = [](unsigned char it) {
    return std::isalnum(it) == 0 && it != '-' && it != '_' && it != '/';
  };
  const bool is_plain = std::ranges::none_of(name, is_odd) && name.size() <= longest_name;
  std::ranges::replace_if(name, is_odd, '_');
  std::ranges::replace(name, '/', '.');
  if (is_plain) return "tests/" + name;
  return fmt::format("tests/{}.{:016x}", name.substr(0, longest_name),
                     hash_bytes(test_id.data(), test_id.size()));
}

void Folder::store(const Result& result, const std::string& writer) const {
  const fs::path path = state() / (writer + ".jsonl");
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  // The leading line end parts it from a line that a killed writer left unfinished.
  if (file.get() < 0 || !write_all(file.get(), "\n" + to_line(result))) {
    throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
  }
}

void Folder::read_new(const std::function<void(Result)>& take) {
  for (const fs::path& path : fs::directory_iterator(state())) {
    if (path.extension() != ".jsonl") continue;
    std::int64_t& done = read_bytes_[path];
    std::ifstream file(path);
    file.seekg(done);
    for (std::string line; std::getline(file, line) && !file.eof();) {
      done += std::ssize(line) + 1;
      if (line.empty()) continue;
      if (std::optional<Result> result = from_line(line)) take(std::move(*result));
    }
  }
}

void Folder::keep_only(const std::vector<Result>& results) {
  const fs::path kept = state() / "kept.jsonl";
  OutputFile file(kept);
  for (const Result& result : results) file.write(to_line(result));
  file.commit();
  for (const fs::path& path : fs::directory_iterator(state())) {
    if (path.extension() == ".jsonl" && path != kept) fs::remove(path);
  }
  read_bytes_ = {{kept, fs::file_size(kept)}};
}

}  // namespace presil::regress
