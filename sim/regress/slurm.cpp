#include "sim/regress/slurm.h"

#include <unistd.h>

#include <chrono>
#include <random>
#include <sstream>

#include "sim/regress/pool.h"
#include "util/os/error.h"

namespace presil::regress {
namespace {
namespace fs = std::filesystem;

// All that varies comes as arguments, so no text of the user's is ever read as shell.
constexpr std::string_view script = R"(#!/bin/sh
log=$1
shift
exec "$@" "$SLURM_ARRAY_TASK_ID" >"$log$SLURM_ARRAY_TASK_ID.log" 2>&1
)";

constexpr int look_every_ms = 100;
constexpr int looks_per_question = 20;  // to Slurm
constexpr int max_unanswered = 30;
constexpr int looks_after_end = 30;  // a shared file system may lag

fs::path share_file(const Folder& folder, unsigned task) {
  return folder.state() / fmt::format("task-{}.txt", task);
}

std::string ask(const Words& arguments) {
  const Output output = capture({.argv = arguments});
  if (output.status != 0) {
    throw Error("{} failed: {}", arguments[0], output.err.substr(0, output.err.rfind('\n')));
  }
  return output.out;
}

// By name, since Slurm reuses numbers and forgets those of ended jobs.
bool is_queued(const std::string& name) {
  return !ask({"squeue", "--noheader", "--format=%i", "--name=" + name}).empty();
}

void wait_for_results(const std::string& name, std::size_t missing, Folder& folder,
                      const std::function<void(Result)>& take) {
  int unanswered = 0;
  for (int look = 1, looks_left = -1; missing != 0 && looks_left-- != 0; ++look) {
    pause(look_every_ms);
    folder.read_new([&](Result result) {
      missing -= std::min<std::size_t>(missing, 1);
      take(std::move(result));
    });
    if (looks_left >= 0 || look % looks_per_question != 0) continue;
    try {
      looks_left = is_queued(name) ? -1 : looks_after_end;
      unanswered = 0;
    } catch (const Error&) {
      if (++unanswered == max_unanswered) throw;
    }
  }
}

}  // namespace

fs::path log_of(const Folder& folder, unsigned task) {
  return share_file(folder, task).replace_extension(".log");
}

std::vector<std::string> share_of(const Folder& folder, unsigned task) {
  std::istringstream lines(read_file(share_file(folder, task)));
  std::vector<std::string> ids;
  for (std::string id; std::getline(lines, id);) ids.push_back(id);
  return ids;
}

void end_earlier_job(const Folder& folder) {
  const fs::path file = folder.state() / "job-name";
  if (!fs::exists(file)) return;
  const std::string name = read_file(file);
  if (!find_in_path("scancel").empty()) {
    ask({"scancel", "--name=" + name});
    while (is_queued(name)) pause(look_every_ms * 3);
  }
  fs::remove(file);
}

void run_on_slurm(const JobArray& job, const std::vector<Test>& tests, Folder& folder,
                  const std::function<void(Result)>& take) {
  if (find_in_path("sbatch").empty()) throw Error("--slurm needs sbatch, which is not in PATH");
  std::vector<std::string> shares(job.tasks);
  for (std::size_t i = 0; i < tests.size(); ++i) shares[i % job.tasks] += tests[i].id + "\n";
  for (unsigned task = 0; task < job.tasks; ++task)
    write_file(share_file(folder, task), shares[task]);
  const fs::path name_file = folder.state() / "job-name";
  const std::string name = fmt::format("presil-{:08x}", std::random_device()());
  write_file(name_file, name);
  write_file(folder.state() / "job.sh", script);

  Words sbatch{"sbatch"};
  sbatch.insert(sbatch.end(), job.sbatch_options.begin(), job.sbatch_options.end());
  sbatch.insert(sbatch.end(), {"--parsable", "--job-name=" + name, "--output=/dev/null",
                               fmt::format("--array=0-{}", job.tasks - 1),
                               folder.state() / "job.sh", folder.state() / "task-"});
  sbatch.insert(sbatch.end(), job.worker.begin(), job.worker.end());
  std::string number;
  try {
    number = ask(sbatch);
  } catch (const Error&) {
    fs::remove(name_file);
    throw;
  }
  write_all(STDOUT_FILENO, fmt::format("submitted Slurm job {} with {} tasks\n",
                                       number.substr(0, number.find_first_of(";\n")), job.tasks));
  try {
    wait_for_results(name, tests.size(), folder, take);
  } catch (const Interrupted&) {
    capture({.argv = {"scancel", "--name=" + name}});
    throw;
  }
  fs::remove(name_file);
}

}  // namespace presil::regress
