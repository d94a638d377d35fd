// Hands tests to Slurm as a job array. The nodes must see presil, the suite and the run's folder
// under the same paths.
#pragma once

#include <functional>

#include "sim/regress/command_line.h"
#include "sim/regress/folder.h"

namespace presil::regress {

struct JobArray {
  static constexpr unsigned default_tasks = 32;

  Words worker;  // runs one task's share, given its number
  Words sbatch_options;
  unsigned tasks = 0;
};

// Returns once every test has a result, or the job has left the queue. Throws Error or
// Interrupted. A job that has not given every result is cancelled.
void run_on_slurm(const JobArray& job, const std::vector<Test>& tests, Folder& folder,
                  const std::function<void(Result)>& take);

// Cancels a job that a killed run has left at work in the folder, and waits for it.
void end_earlier_job(const Folder& folder);

// The ids of the tests that this task is to run.
std::vector<std::string> share_of(const Folder& folder, unsigned task);

// Where that test's task prints.
std::filesystem::path log_of(const Folder& folder, unsigned task);

}  // namespace presil::regress
