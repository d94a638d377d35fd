#include "sim/regress/runner.h"

#include <cerrno>
#include <cstring>
#include <mutex>
#include <set>

#include "sim/regress/examiner.h"
#include "sim/regress/pool.h"
#include "sim/regress/progress.h"
#include "sim/regress/slurm.h"
#include "sim/regress/tally.h"
#include "sim/regress/update.h"
#include "sim/rtl/plugin/design.h"
#include "util/os/error.h"
#include "util/os/units.h"

namespace presil::regress {
namespace {

// If it is lost, the run goes on, and the cause is named at its end.
int lost_output = 0;
void say(const std::string& text) {
  if (!write_all(STDOUT_FILENO, text)) lost_output = errno;
}

// One that cannot be loaded would fail each of its tests in turn.
void require_designs(const std::vector<Test>& tests) {
  std::set<std::string> designs;
  for (const Test& test : tests) {
    if (test.engine != "model") designs.insert({test.entry->rtl, test.entry->reference_rtl});
  }
  designs.erase("");
  for (const std::string& design : designs) rtl::load_plugin(design);
}

class Run {
 public:
  explicit Run(const Request& request) : request_(request) {}

  int all() {
    tests_ = select(suite_, request_.patterns);
    const bool uses_rtl = std::ranges::count(tests_, "model", &Test::engine) != std::ssize(tests_);
    if (!request_.rtl.empty() && !uses_rtl) {
      throw Error("--rtl has no effect, since each test that --only selects runs on the model");
    }
    require_designs(tests_);
    if (request_.update) require_writable(suite_.golden);
    if (!coverage_file_.empty()) require_coverage_file();
    for (std::size_t i = 0; i < tests_.size(); ++i) index_[tests_[i].id] = i;
    results_.resize(tests_.size());
    catch_interrupts();
    try {
      folder_.lock();
      end_earlier_job(folder_);
      prepare_coverage(tests_);
      if (folder_.prepare(request_.resume)) {
        resume();
      } else if (request_.resume) {
        say("no run was cut off in this folder, so every test runs\n");
      }
      run_the_rest();
    } catch (const Interrupted& interrupt) {
      const std::size_t done = tests_.size() - remaining().size();
      for (const Test& test : remaining()) {
        results_[index_.at(test.id)] = {
            .id = test.id, .cause = cause_interrupted, .message = "it has not run"};
      }
      write_reports(Tally(suite_, folder_.path(), goldens_, results_, request_.rtl));
      say(fmt::format("interrupted after {} of {}; add --resume to go on from here\n", done,
                      counted(tests_.size(), "test")));
      return 128 + interrupt.signal;
    }
    return conclude();
  }

  int share(unsigned task) {
    const std::vector<std::string> list = share_of(folder_, task);
    std::set<std::string> ids(list.begin(), list.end());
    // Slurm starts a task again when it requeues it.
    const std::string writer = fmt::format("task-{}", task);
    for (const std::string& id : folder_.tests_stored_by(writer)) ids.erase(id);
    catch_interrupts();
    try {
      std::vector<Test> tests = suite_.tests;
      std::erase_if(tests, [&](const Test& test) { return !ids.contains(test.id); });
      prepare_coverage(tests);
      for (const Test& test : tests) folder_.store(examiner_.examine(test), writer);
    } catch (const Interrupted& interrupt) {
      say(fmt::format("ended by signal {}\n", interrupt.signal));
      return 128 + interrupt.signal;
    }
    return 0;
  }

 private:
  void require_coverage_file() const {
    if (std::ranges::count(tests_, "model", &Test::engine) == std::ssize(tests_))
      throw Error(R"(--rtl-coverage needs a test on RTL; add engines = ["rtl"])");
    require_writable(coverage_file_);
    std::error_code ignored;
    for (const std::filesystem::path& input : {suite_.path, suite_.golden}) {
      if (std::filesystem::equivalent(input, coverage_file_, ignored))
        throw Error("{} is an input of this run; give --rtl-coverage another name", coverage_file_);
    }
  }

  void prepare_coverage(const std::vector<Test>& tests) {
    if (!coverage_file_.empty()) coverage_.prepare(suite_, tests, usable_cores());
  }

  [[nodiscard]] std::vector<Test> remaining() const {
    std::vector<Test> tests;
    for (std::size_t i = 0; i < tests_.size(); ++i) {
      if (results_[i].id.empty()) tests.push_back(tests_[i]);
    }
    return tests;
  }

  // A failure is run again, in case the interruption caused it.
  void resume() {
    std::vector<Result> kept;
    folder_.read_new([&](Result result) {
      const auto found = index_.find(result.id);
      if (found == index_.end() || !result.passed() || !results_[found->second].id.empty() ||
          result.fingerprint != examiner_.fingerprint(tests_[found->second])) {
        return;
      }
      results_[found->second] = kept.emplace_back(std::move(result));
    });
    folder_.keep_only(kept);
    say(fmt::format("resuming: {} of {} have passed already\n", kept.size(),
                    counted(tests_.size(), "test")));
  }

  void run_the_rest() {
    const std::vector<Test> tests = remaining();
    if (tests.empty()) return;
    Progress progress(tests_.size() - tests.size(), tests_.size());
    const auto take = [&](Result result) {
      progress.add(result);
      Result& place = results_[index_.at(result.id)];
      place = std::move(result);
    };
    if (request_.slurm) return run_remotely(tests, take);
    std::mutex lock;
    in_parallel(tests.size(), request_.jobs.value_or(usable_cores()), [&](std::size_t i) {
      Result result = examiner_.examine(tests[i]);
      const std::scoped_lock held(lock);
      folder_.store(result, "local");
      take(std::move(result));
    });
  }

  void run_remotely(const std::vector<Test>& tests, const std::function<void(Result)>& take) {
    const auto tasks = static_cast<unsigned>(
        std::min<std::size_t>(request_.jobs.value_or(JobArray::default_tasks), tests.size()));
    Words worker{presil_program(),
                 "regress",
                 suite_.path,
                 "--out",
                 folder_.path(),
                 "--waves-for",
                 std::to_string(request_.with_waves / tasks + (request_.with_waves % tasks != 0))};
    if (!request_.rtl.empty())
      worker.push_back("--rtl=" + std::filesystem::absolute(request_.rtl).string());
    if (request_.update) worker.emplace_back("--update");
    if (request_.strict) worker.emplace_back("--strict");
    if (!coverage_file_.empty()) worker.push_back("--rtl-coverage=" + coverage_file_);
    worker.emplace_back("--task");
    run_on_slurm({worker, request_.sbatch_options, tasks}, tests, folder_, take);
    for (std::size_t i = 0; i < tests.size(); ++i) {
      if (!results_[index_.at(tests[i].id)].id.empty()) continue;
      complete_ = false;
      take({.id = tests[i].id,
            .cause = cause_lost_task,
            .message = fmt::format(
                "the task was killed or failed; see {}\nwith --resume, `presil regress` "
                "runs only the tests that have not passed",
                log_of(folder_, i % tasks).string())});
    }
  }

  void write_reports(const Tally& tally) const {
    write_file(folder_.path() / "junit.xml", junit_of(tally));
    write_file(folder_.path() / "report.html", page_of(tally));
  }

  int conclude() {
    if (request_.update) hold_to_the_model(suite_, goldens_, results_);
    Tally tally(suite_, folder_.path(), goldens_, results_, request_.rtl);
    const rtl::CoverageCounts counts = coverage_.merged(results_);
    if (!coverage_file_.empty()) tally.rtl_coverage.emplace(counts);
    write_reports(tally);
    if (request_.update) say(update_goldens(suite_, results_, request_.patterns.empty()));
    if (tally.is_whole && std::ranges::none_of(results_, &Result::is_undecided))
      folder_.remove_previous();
    if (complete_) folder_.mark_finished();
    say(summary_of(tally));
    if (!counts.files.empty() && tally.rtl_coverage)
      write_file(coverage_file_, rtl::lcov_of(counts));
    return tally.passed() ? 0 : 1;
  }

  const Request& request_;
  Suite suite_ = read_suite(request_.suite, {request_.rtl, request_.strict});
  Goldens goldens_ = read_goldens(suite_.golden);
  Folder folder_{request_.out};
  std::string coverage_file_ =
      request_.coverage_file.empty() ? suite_.coverage_file : request_.coverage_file;
  SuiteCoverage coverage_{folder_};
  Examiner examiner_{suite_,
                     goldens_,
                     folder_,
                     request_.update,
                     request_.with_waves,
                     coverage_file_.empty() ? nullptr : &coverage_};
  std::vector<Test> tests_;
  std::map<std::string, std::size_t> index_;
  std::vector<Result> results_;  // without an id until the test has run
  bool complete_ = true;
};

}  // namespace

int run_suite(const Request& request) {
  int status = 0;
  try {
    status = Run(request).all();
  } catch (const Error&) {
    Folder(request.out).set_reports_aside();
    throw;
  }
  if (lost_output != 0)
    throw Error("cannot write to standard output: {}", std::strerror(lost_output));
  return status;
}

int run_share(const Request& request, unsigned task) { return Run(request).share(task); }

}  // namespace presil::regress
