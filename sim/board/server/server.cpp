#include "sim/board/server/server.h"

#include "sim/board/link/waiting.h"
#include "sim/board/processes/damaged_link.h"

namespace presil::fpga {
namespace {

using link::Call;

// For a request that the board could not carry out. A trapped instruction is tried again.
std::int64_t result_when_ending(Call call) {
  const bool is_trap = call == Call::load || call == Call::store || call == Call::overwrite ||
                       call == Call::probe || call == Call::open_page;
  return is_trap ? static_cast<std::int64_t>(link::Access::retry) : -EIO;
}

}  // namespace

Server::Server(link::Link& link, Reporter& reporter) : link_(link), reporter_(reporter) {}

template <typename Work>
void Server::guarded(Work work) {
  try {
    work();
  } catch (const FinalFinding& thrown) {
    cause_ = caller_.signed_by_caller(thrown.finding);
  } catch (const std::exception& error) {
    cause_ = error.what();
  }
}

// Under gdb the board stays, for the program's next run.
void Server::report_cause() {
  has_reported_cause_ = true;
  if (const auto* message = std::get_if<std::string>(&*cause_)) reporter_.fail(*message);
  caller_.report(std::get<Finding>(*cause_));
  if (!reporter_.settings().gdb) reporter_.end_after_finding();
}

// The program first flushes its output, so that the cause comes after it. Under gdb it then stops
// at the finding, and exits at its next request.
void Server::go_on_ending(const link::Request& request) {
  link_.reply.result = result_when_ending(request.call);
  if (has_reported_cause_) {
    link_.reply.exit_status = exit_after_finding;
  } else if (request.call == Call::output_flushed) {
    report_cause();
  } else {
    link_.reply.flush_output = true;
  }
}

void Server::carry_out(const link::Request& request) {
  if (!cause_) {
    guarded([&] {
      caller_.begin(request);
      if (!kernel_) kernel_.emplace(caller_);
      link_.reply.result = kernel_->handle();
    });
  }
  if (cause_) go_on_ending(request);
}

// Returns false at a request that is for a new board.
bool Server::carry_out_up_to(std::uint32_t requests) {
  link_.reply = {};
  if (requests - served_ > link_.requests.size()) reporter_.fail(damaged_link().what());
  for (; served_ != requests; ++served_) {
    const link::Request request = link_.request(served_);
    if (request.call == Call::join && reporter_.settings().gdb && gdb_runs_.has_begun_another()) {
      return false;
    }
    carry_out(request);
  }
  if (kernel_) kernel_->publish(link_);
  if (cause_) {
    link_.posting.open = false;
    link_.forecast = {};
  }
  return true;
}

void Server::hand_over_actions() {
  link_.reply.stop_debugger = caller_.take_new_error();
  if (cause_) return;
  caller_.processes().update_all_but(caller_.process(), link_);
  if (caller_.process() == nullptr) return;
  std::deque<link::Action>& actions = caller_.space().actions();
  link_.reply.action_count = move_actions(actions, link_.actions);
  link_.reply.more_actions = !actions.empty();
}

// With the link's lock, so that no process is still carrying out an answer's actions.
void Server::on_silence() {
  const int outcome = pthread_mutex_trylock(&link_.lock);
  if (outcome == EOWNERDEAD) pthread_mutex_consistent(&link_.lock);
  if (outcome != 0 && outcome != EOWNERDEAD) return;
  if (link_.asked == served_) {
    kernel_->machine().on_silence();
    caller_.processes().update_all_but(nullptr, link_);
  }
  pthread_mutex_unlock(&link_.lock);
}

void Server::finish() {
  if (kernel_ && !cause_) guarded([&] { kernel_->finish(); });
  if (kernel_) kernel_->publish(link_);
  if (cause_ && !has_reported_cause_) report_cause();
  kernel_.reset();  // which runs a design's `final` blocks
}

Server::Outcome Server::serve() {
  for (;;) {
    const std::uint32_t rung = link_.doorbell;
    const std::uint32_t asked = link_.asked.load(std::memory_order_acquire);
    if (link_.stop_board != 0) {
      // `presil run` cannot see where a thread is while that waits for the board.
      if (link_.is_out_of_time != 0 && !origin().stack().empty())
        caller_.note("note: the board was last used");
      carry_out_up_to(link_.queued);  // the last writes may have been posted
      finish();
      return Outcome::stopped;
    }
    if (asked != served_) {
      const std::uint64_t start_ns = link::now_ns();
      placement_.before_question(start_ns);
      if (!carry_out_up_to(asked)) {
        finish();
        link_.answered = served_;
        return Outcome::restart;
      }
      hand_over_actions();
      link_.work_ns = link::now_ns() - start_ns;
      link::answer(link_, asked);
    }
    const bool may_go_on = kernel_ && !cause_;
    if (!link::await_doorbell(link_, rung, may_go_on ? kernel_->machine().patience_ns() : 0))
      on_silence();
  }
}

}  // namespace presil::fpga
