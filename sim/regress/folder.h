// The folder of --out. Results are stored as they come, so that an interrupted run can resume.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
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
  // The results of the run before are kept if it was cut off, in this environment.
  enum class Start : std::uint8_t { as_it_fits, afresh, in_any_environment };
  struct Earlier {
    bool resumes = false;
    std::string changed;  // the variables that keep it from that
  };
  [[nodiscard]] Earlier prepare(Start start) const;
  // Unless the folder is not presil's, or is in use. Never throws.
  void discard_reports() const;
  // The next run starts afresh.
  void mark_finished() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // For results and Slurm's files.
  [[nodiscard]] std::filesystem::path state() const { return path_ / "state"; }
  // Relative to path().
  [[nodiscard]] static std::string folder_of(const std::string& test_id);

  // Each writer has a file of its own, since appends from several hosts may collide.
  void store(const Result& result, const std::string& writer) const;
  // The results that have been stored since the last call, oldest first for each writer.
  void read_new(const std::function<void(Result)>& take);
  // Only these stay.
  void keep_only(const std::vector<Result>& results);

 private:
  std::filesystem::path path_;
  Descriptor lock_;
  std::map<std::filesystem::path, std::int64_t> read_bytes_;
};

}  // namespace presil::regress
