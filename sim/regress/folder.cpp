#include "sim/regress/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "traces/events/hash.h"
#include "util/os/error.h"
#include "util/os/output_file.h"

namespace presil::regress {
namespace fs = std::filesystem;
namespace {

constexpr auto own_names =
    std::to_array({"state", "tests", "running", "previous", "junit.xml", "report.html"});
constexpr std::size_t longest_name = 150;

constexpr const char* marker_name = ".presil-regress";

// While it exists, `tests` is still that of an earlier run.
constexpr const char* holding_name = ".earlier-tests";

// With their names meanwhile, which no CI server looks for.
constexpr auto reports = std::to_array<std::pair<const char*, const char*>>(
    {{"junit.xml", "junit.xml.previous"}, {"report.html", "previous-report.html"}});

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

// A run that has had no result leaves reports of no worth.
void Folder::hold_earlier_run() const {
  const bool is_held = fs::exists(path_ / holding_name);
  for (const auto& [name, held_name] : reports) {
    if (is_held) fs::remove(path_ / name);
    if (fs::exists(path_ / name)) fs::rename(path_ / name, path_ / held_name);
  }
  write_file(path_ / holding_name, "");
}

void Folder::set_reports_aside() const {
  const Descriptor marker(open((path_ / marker_name).c_str(), O_RDWR | O_CLOEXEC));
  if (flock(marker.get(), LOCK_EX | LOCK_NB) != 0) return;
  try {
    hold_earlier_run();
  } catch (const std::exception&) {
    return;  // the caller has a failure of its own to tell
  }
}

bool Folder::prepare(bool wants_to_resume) const {
  const bool resumes = wants_to_resume && fs::exists(state() / "unfinished");
  hold_earlier_run();
  if (!resumes) fs::remove_all(state());
  fs::remove_all(path_ / "running");
  fs::create_directories(state());
  write_file(state() / "unfinished", "");
  return resumes;
}

void Folder::move_earlier_run() const {
  const fs::path holding = path_ / holding_name;
  const Descriptor file(open(holding.c_str(), O_RDWR | O_CLOEXEC));
  if (file.get() < 0) return;
  flock(file.get(), LOCK_EX);
  if (!fs::exists(holding)) return;
  const fs::path tests = path_ / "tests";
  const fs::path previous = path_ / "previous";
  const bool has_failures = fs::exists(tests) && !fs::is_empty(tests);
  if (has_failures) {
    fs::remove_all(previous);
    fs::create_directory(previous);
    fs::rename(tests, previous / "tests");
  }
  for (const auto& [name, held_name] : reports) {
    if (has_failures && fs::exists(path_ / held_name))
      fs::rename(path_ / held_name, previous / name);
    fs::remove(path_ / held_name);
  }
  fs::create_directories(tests);
  fs::remove(holding);
}

fs::path Folder::admit(const std::string& test_id) const {
  move_earlier_run();
  fs::path place = path_ / folder_of(test_id);
  fs::remove_all(place);
  fs::rename(first_folder_of(test_id), place);
  return place;
}

void Folder::remove_previous() const {
  move_earlier_run();
  fs::remove_all(path_ / "previous");
}

fs::path Folder::first_folder_of(const std::string& test_id) const {
  return path_ / "running" / fs::path(folder_of(test_id)).filename();
}

void Folder::mark_finished() const {
  fs::remove(state() / "unfinished");
  fs::remove_all(path_ / "running");
}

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

std::set<std::string> Folder::tests_stored_by(const std::string& writer) const {
  std::set<std::string> ids;
  std::ifstream file(state() / (writer + ".jsonl"));
  for (std::string line; std::getline(file, line) && !file.eof();) {
    if (const std::optional<Result> result = from_line(line)) ids.insert(result->id);
  }
  return ids;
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
