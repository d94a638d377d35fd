// The folder of --out. Results are stored as they come, so that an interrupted run can resume.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "sim/regress/result.h"
#include "util/os/files.h"

namespace presil::regress {

// Each method throws Error.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& path)
      : path_(std::filesystem::absolute(path).lexically_normal()) {}

  // Makes the folder this run's own.
  void lock();
  // Returns whether the results of the run before are kept, which needs it to have been cut off.
  [[nodiscard]] bool prepare(bool wants_to_resume) const;
  // So that they do not pass for this run's. Does nothing if the folder is not presil's, or is in
  // use. Never throws.
  void set_reports_aside() const;
  // Call it once a test has run, from any process. The earlier run's failures then move to
  // `previous`, and the test's folder takes their place. Returns its path.
  [[nodiscard]] std::filesystem::path admit(const std::string& test_id) const;
  void remove_previous() const;
  // There is then nothing to resume.
  void mark_finished() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // For results and Slurm's files.
  [[nodiscard]] std::filesystem::path state() const { return path_ / "state"; }
  // Where a test has its files until it is admitted.
  [[nodiscard]] std::filesystem::path first_folder_of(const std::string& test_id) const;
  // Relative to path().
  [[nodiscard]] static std::string folder_of(const std::string& test_id);

  // Each writer has a file of its own, since appends from several hosts may collide.
  void store(const Result& result, const std::string& writer) const;
  // The results that have been stored since the last call, oldest first for each writer.
  void read_new(const std::function<void(Result)>& take);
  [[nodiscard]] std::set<std::string> tests_stored_by(const std::string& writer) const;
  // Only these stay.
  void keep_only(const std::vector<Result>& results);

 private:
  void hold_earlier_run() const;
  void move_earlier_run() const;

  std::filesystem::path path_;
  Descriptor lock_;
  std::map<std::filesystem::path, std::int64_t> read_bytes_;
};

}  // namespace presil::regress
