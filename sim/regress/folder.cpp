#include "sim/regress/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "traces/events/hash.h"
#include "util/os/error.h"
#include "util/os/output_file.h"

namespace presil::regress {
namespace fs = std::filesystem;
namespace {

constexpr auto own_names = std::to_array({"state", "tests", "junit.xml", "report.html"});
constexpr std::size_t longest_name = 150;

constexpr const char* marker_name = ".presil-regress";

// A digest, without what a new login, terminal or batch job changes by itself. Then, to name what
// has changed, a line for each variable with a few bits that do not give its value away.
std::string environment_digest() {
  constexpr auto passing = std::to_array<std::string_view>(
      {"_=", "PWD=", "OLDPWD=", "SHLVL=", "TERM", "COLUMNS=", "LINES=", "DISPLAY=", "WINDOW",
       "STY=", "TMUX", "SSH_", "XDG_SESSION", "DBUS_", "SLURM"});
  std::uint64_t sum = 0;
  std::set<std::string> marks;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::any_of(passing, [&](auto start) { return text.starts_with(start); })) continue;
    const std::uint64_t hash = hash_bytes(text.data(), text.size());
    sum += hash;
    marks.insert(fmt::format("{}={}", text.substr(0, text.find_first_of("=\n")), hash % 256));
  }
  return fmt::format("{}\n{}\n", sum, fmt::join(marks, "\n"));
}

std::string changed_variables(const std::string& before, const std::string& now) {
  std::set<std::string> names;
  for (const auto& [one, other] : {std::pair(&before, &now), std::pair(&now, &before)}) {
    std::istringstream lines(one->substr(one->find('\n') + 1));
    for (std::string line; std::getline(lines, line);) {
      if (other->find("\n" + line + "\n") == std::string::npos)
        names.insert(line.substr(0, line.find('=')));
    }
  }
  return names.empty() ? "a variable" : fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

void Folder::lock() try {
  const fs::path marker = path_ / marker_name;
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

void Folder::discard_reports() const {
  const Descriptor marker(open((path_ / marker_name).c_str(), O_RDWR | O_CLOEXEC));
  if (flock(marker.get(), LOCK_EX | LOCK_NB) != 0) return;
  std::error_code ignored;
  for (const char* name : {"junit.xml", "report.html"}) fs::remove(path_ / name, ignored);
}

Folder::Earlier Folder::prepare(Start start) const {
  const bool was_cut_off = start != Start::afresh && fs::exists(state() / "unfinished");
  const std::string before = was_cut_off ? read_file(state() / "unfinished") : "";
  const std::string now = environment_digest();
  const bool resumes = was_cut_off && (before == now || start == Start::in_any_environment);
  for (const std::string_view name : own_names) {
    if (!resumes || name != "state") fs::remove_all(path_ / name);
  }
  fs::create_directories(state());
  write_file(state() / "unfinished", now);
  return {resumes, was_cut_off && !resumes ? changed_variables(before, now) : ""};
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
