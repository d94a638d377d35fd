#include "sim/regress/slurm.h"

#include <unistd.h>

#include <chrono>
#include <random>
#include <set>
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
exec "$@" "$SLURM_ARRAY_TASK_ID" >>"$log$SLURM_ARRAY_TASK_ID.log" 2>&1
)";

constexpr int look_every_ms = 100;
constexpr int looks_per_question = 20;  // to Slurm
constexpr int max_unanswered = 30;
// A shared file system may lag, and a task may be about to be requeued.
constexpr int max_questions_after_end = 3;

fs::path share_file(const Folder& folder, unsigned task) {
  return folder.state() / fmt::format("task-{}.txt", task);
}

// Users keep their usual filters for squeue and scancel in variables, which could hide the job.
std::string ask(const Words& arguments) {
  Command command{.argv = arguments};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("SQUEUE_") || text.starts_with("SCANCEL_"))
      command.environment[std::string(text.substr(0, text.find('=')))] = std::nullopt;
  }
  const Output output = capture(command);
  if (output.status != 0) {
    throw Error("{} failed: {}", arguments[0], output.err.substr(0, output.err.rfind('\n')));
  }
  return output.out;
}

// By its name, since Slurm reuses numbers and forgets those of ended jobs.
struct Job {
  std::string name;
  std::string cluster;  // empty for the usual one

  [[nodiscard]] Words selection() const {
    Words words{"--name=" + name};
    if (!cluster.empty()) words.push_back("--clusters=" + cluster);
    return words;
  }

  // Without --all, squeue leaves out hidden partitions. A task in any other state may still run.
  [[nodiscard]] bool is_alive() const {
    static const std::set<std::string> final_states{
        "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
        "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED",  "TIMEOUT"};
    std::istringstream lines(
        ask(Words{"squeue", "--all", "--states=all", "--noheader", "--format=%T"} + selection()));
    for (std::string line; std::getline(lines, line);) {
      if (!line.empty() && !line.starts_with("CLUSTER: ") && !final_states.contains(line))
        return true;
    }
    return false;
  }

  void cancel() const { ask(Words{"scancel"} + selection()); }
};

fs::path job_file(const Folder& folder) { return folder.state() / "job-name"; }

// Returns whether each test has had its result.
bool wait_for_results(const Job& job, const std::vector<Test>& tests, Folder& folder,
                      const std::function<void(Result)>& take) {
  std::set<std::string> missing;
  for (const Test& test : tests) missing.insert(test.id);
  int unanswered = 0;
  int questions_after_end = 0;
  for (int look = 1; !missing.empty() && questions_after_end < max_questions_after_end; ++look) {
    pause(look_every_ms);
    folder.read_new([&](Result result) {
      if (missing.erase(result.id) != 0) take(std::move(result));
    });
    if (look % looks_per_question != 0) continue;
    try {
      questions_after_end = job.is_alive() ? 0 : questions_after_end + 1;
      unanswered = 0;
    } catch (const Error&) {
      if (++unanswered == max_unanswered) throw;
    }
  }
  return missing.empty();
}

// If that fails, the next run in the folder tries again.
void give_up(const Job& job) {
  try {
    job.cancel();
  } catch (const Error& error) {
    write_all(STDERR_FILENO,
              fmt::format("presil: the job {} may still be running: {}\n", job.name, error.what()));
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
  if (!fs::exists(job_file(folder))) return;
  Job job;
  std::istringstream(read_file(job_file(folder))) >> job.name >> job.cluster;
  if (!find_in_path("scancel").empty()) {
    job.cancel();
    while (job.is_alive()) pause(look_every_ms * 3);
  }
  fs::remove(job_file(folder));
}

void run_on_slurm(const JobArray& job, const std::vector<Test>& tests, Folder& folder,
                  const std::function<void(Result)>& take) {
  if (find_in_path("sbatch").empty()) throw Error("--slurm needs sbatch, which is not in PATH");
  std::vector<std::string> shares(job.tasks);
  for (std::size_t i = 0; i < tests.size(); ++i) shares[i % job.tasks] += tests[i].id + "\n";
  for (unsigned task = 0; task < job.tasks; ++task)
    write_file(share_file(folder, task), shares[task]);
  Job submitted{fmt::format("presil-{:08x}", std::random_device()())};
  write_file(job_file(folder), submitted.name);
  write_file(folder.state() / "job.sh", script);

  Words sbatch{"sbatch"};
  sbatch.insert(sbatch.end(), job.sbatch_options.begin(), job.sbatch_options.end());
  sbatch.insert(sbatch.end(), {"--parsable", "--job-name=" + submitted.name, "--output=/dev/null",
                               fmt::format("--array=0-{}", job.tasks - 1),
                               folder.state() / "job.sh", folder.state() / "task-"});
  sbatch.insert(sbatch.end(), job.worker.begin(), job.worker.end());
  std::string number;
  try {
    number = ask(sbatch);
  } catch (const Error&) {
    fs::remove(job_file(folder));
    throw;
  }
  // It prints NUMBER or NUMBER;CLUSTER.
  if (const std::size_t mark = number.find(';'); mark != std::string::npos) {
    submitted.cluster = number.substr(mark + 1, number.find('\n') - mark - 1);
    write_file(job_file(folder), submitted.name + " " + submitted.cluster);
  }
  write_all(STDOUT_FILENO, fmt::format("submitted Slurm job {} with {} tasks\n",
                                       number.substr(0, number.find_first_of(";\n")), job.tasks));
  try {
    if (!wait_for_results(submitted, tests, folder, take)) return give_up(submitted);
  } catch (...) {
    give_up(submitted);
    throw;
  }
  fs::remove(job_file(folder));
}

}  // namespace presil::regress
