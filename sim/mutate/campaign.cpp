#include "sim/mutate/campaign.h"

#include <fmt/format.h>

#include <chrono>
#include <deque>

#include "sim/mutate/choice.h"
#include "sim/mutate/explanations.h"
#include "sim/mutate/judge.h"
#include "sim/mutate/repeat.h"
#include "sim/regress/pool.h"
#include "sim/regress/progress.h"
#include "util/os/error.h"
#include "util/os/temporary_folder.h"

namespace presil::mutate {
namespace {

namespace fs = std::filesystem;

// Each switch slows the build and the design, and each batch needs a build.
constexpr std::size_t max_batch = 400;
constexpr int max_unfit_batches = 30;

auto source_order(const Mutant& mutant) { return std::tie(mutant.file, mutant.line, mutant.id); }

std::vector<std::string> explanation_files(const Request& request, const regress::Suite& suite,
                                           const Designs& designs) {
  std::set<fs::path> usual{fs::path(suite.path).replace_extension(".equivalent.toml")};
  for (const Design& design : designs.all) {
    for (const fs::path source : design.request.sources) usual.insert(source / "equivalent.toml");
  }
  std::vector<std::string> files = request.explanations;
  std::error_code ignored;
  for (const fs::path& file : usual) {
    if (fs::exists(file, ignored)) files.push_back(file);
  }
  return files;
}

std::set<std::string> ids_of(const Request& request) {
  if (!request.retry.empty()) return survivors_in(request.retry);
  if (!request.mutant.empty()) return {request.mutant};
  return {};
}

class Campaign {
 public:
  explicit Campaign(const Request& request) : request_(request) {}

  int list() {
    std::ranges::sort(choice_.mutants, {}, [](const Mutant* it) { return source_order(*it); });
    for (const Mutant* mutant : choice_.mutants) fmt::print("{}", description_of(*mutant));
    return 0;
  }

  int run() {
    check_files();
    int status = 0;
    try {
      try_all();
    } catch (const regress::Interrupted& interrupt) {
      outcome_.is_whole = false;
      status = 128 + interrupt.signal;
    }
    conclude();
    if (status != 0) return status;
    if (outcome_.tried() == 0) throw Error("no mutant could be tried");
    return outcome_.count(Fate::survived) > request_.max_survivors ? 1 : 0;
  }

 private:
  void check_files() const {
    for (const Subject& subject : designs_.subjects) {
      if (goldens_.contains(subject.test.id)) continue;
      throw Error("the test {} has no golden; store one with `presil regress {} --update`",
                  subject.test.id, request_.suite);
    }
    if (request_.report.empty()) return;
    require_writable(request_.report);
    Words inputs = Words{suite_.path, suite_.golden} + explanation_files_;
    for (const Design& design : designs_.all)
      std::ranges::copy(design.request.flattened->files, std::back_inserter(inputs));
    for (const Subject& subject : designs_.subjects) inputs.push_back(subject.test.soc_board);
    std::error_code ignored;
    for (const std::string& input : inputs) {
      if (fs::equivalent(input, request_.report, ignored))
        throw Error("{} is an input of this run; give the report another name", request_.report);
    }
  }

  [[nodiscard]] std::size_t still_wanted() const {
    return request_.count.value_or(choice_.mutants.size()) - outcome_.tried();
  }

  void try_all() {
    regress::StatusLine status;
    waiting_.assign(choice_.mutants.begin(), choice_.mutants.end());
    while (!waiting_.empty() && still_wanted() != 0) {
      // A sample needs some spares, since only the build shows which mutants are elaborated.
      const std::size_t with_spares = still_wanted() + (still_wanted() / 4) + 10;
      const std::size_t size = std::min({with_spares, batch_limit_, waiting_.size()});
      status.show(fmt::format("{}; building the next {}", progress(), size));
      const auto end = waiting_.begin() + static_cast<std::ptrdiff_t>(size);
      Batch batch(designs_, {waiting_.begin(), end}, library_folder());
      try {
        prepare(batch);
      } catch (const Unfit& unfit) {
        narrow_down(batch, unfit);
        continue;
      }
      waiting_.erase(waiting_.begin(), end);
      batch_limit_ = std::min(2 * batch_limit_, max_batch);
      try_batch(batch, status);
    }
  }

  [[nodiscard]] std::string progress() const {
    const std::size_t left = choice_.mutants.size() - outcome_.verdicts.size();
    return fmt::format("{} of {} tried, {} survived", outcome_.tried(),
                       outcome_.tried() + std::min(still_wanted(), left),
                       outcome_.count(Fate::survived));
  }

  [[nodiscard]] fs::path library_folder() const {
    if (request_.mutant.empty()) return work_.path;
    const fs::path folder = fs::absolute(request_.out) / request_.mutant;
    fs::create_directories(folder);
    return folder;
  }

  // Throws Unfit.
  void prepare(Batch& batch) {
    batch.build(jobs_);
    if (const std::optional<regress::Result> failure = judge_.run_unchanged(batch, jobs_))
      throw Unfit{fmt::format("{}: {}\n  {}", failure->id, failure->cause, failure->message)};
  }

  // Leaves out the mutants that are to blame, or else halves the next batch to find them.
  void narrow_down(const Batch& batch, const Unfit& unfit) {
    if (unfit.suspects.empty()) require_sound_suite();
    if (++unfit_batches_ > max_unfit_batches)
      throw Error("too many mutants cannot be planted; the last gave this: {}", unfit.message);
    const std::set<std::string> blamed =
        batch.size() == 1 ? std::set{batch.mutant(1).id} : unfit.suspects;
    if (blamed.empty()) batch_limit_ = batch.size() / 2;
    const auto is_blamed = [&](const Mutant* mutant) { return blamed.contains(mutant->id); };
    for (const Mutant* mutant : waiting_) {
      if (is_blamed(mutant))
        outcome_.verdicts.push_back({*mutant, Fate::not_planted, 0, "", "", unfit.message});
    }
    std::erase_if(waiting_, is_blamed);
  }

  void require_sound_suite() {
    if (std::exchange(is_known_sound_, true)) return;
    Batch unchanged(designs_, {}, work_.path);
    try {
      prepare(unchanged);
    } catch (const Unfit& unfit) {
      throw Error("the suite must pass on the unchanged design, and does not:\n{}", unfit.message);
    }
  }

  void try_batch(const Batch& batch, regress::StatusLine& status) {
    std::vector<unsigned> numbers;
    for (unsigned number = 1; number <= batch.size() && numbers.size() < still_wanted(); ++number) {
      if (batch.is_elaborated(number)) {
        numbers.push_back(number);
      } else {
        outcome_.verdicts.push_back({batch.mutant(number), Fate::not_elaborated});
      }
    }
    std::mutex lock;
    regress::in_parallel(numbers.size(), jobs_, [&](std::size_t i) {
      Verdict verdict = judge_.try_mutant(batch, numbers[i]);
      const std::scoped_lock held(lock);
      apply_explanation(explanations_, verdict, outcome_.notes);
      const std::string news = request_.mutant.empty() ? "" : account_of(verdict, batch, designs_);
      outcome_.verdicts.push_back(std::move(verdict));
      status.show(progress(), news);
    });
  }

  void conclude() {
    const bool is_sample = request_.count && *request_.count < choice_.mutants.size();
    if (!is_sample) {
      for (const Mutant* mutant : choice_.in_unused_modules)
        outcome_.verdicts.push_back({*mutant, Fate::not_elaborated});
    }
    std::ranges::sort(outcome_.verdicts, {},
                      [](const Verdict& it) { return source_order(it.mutant); });
    note_stale(explanations_, designs_, outcome_.notes);
    outcome_.suite = suite_.name();
    outcome_.possible = choice_.mutants.size() + (is_sample ? 0 : choice_.in_unused_modules.size());
    const auto survivor = std::ranges::find(outcome_.verdicts, Fate::survived, &Verdict::fate);
    if (request_.mutant.empty() && survivor != outcome_.verdicts.end())
      outcome_.repeat_command = repeat_command(request_, survivor->mutant);
    outcome_.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    fmt::print("{}", summary_of(outcome_));
    std::fflush(stdout);
    if (!request_.report.empty()) write_file(request_.report, json_of(outcome_));
  }

  const Request& request_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  unsigned jobs_ = request_.jobs.value_or(regress::usable_cores());
  regress::Suite suite_ = regress::read_suite(request_.suite, {.strict = request_.strict});
  Goldens goldens_ = read_goldens(suite_.golden);
  Designs designs_ =
      designs_of(suite_, select(suite_, request_.test_patterns), request_.design, jobs_);
  Words explanation_files_ = explanation_files(request_, suite_, designs_);
  Explanations explanations_ = read_explanations(explanation_files_, designs_.boards);
  Choice choice_ = choose(designs_, request_.file_patterns, ids_of(request_), request_.seed);
  Judge judge_{suite_, goldens_, designs_.subjects};
  TemporaryFolder work_;

  std::deque<const Mutant*> waiting_;
  std::size_t batch_limit_ = max_batch;
  int unfit_batches_ = 0;
  bool is_known_sound_ = false;
  Outcome outcome_;
};

}  // namespace

int run_campaign(const Request& request) try {
  regress::catch_interrupts();
  Campaign campaign(request);
  return request.list ? campaign.list() : campaign.run();
} catch (const regress::Interrupted& interrupt) {
  return 128 + interrupt.signal;
}

}  // namespace presil::mutate
