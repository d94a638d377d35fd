#include "sim/board/server/kernel.h"

#include <csignal>
#include <cstring>

#include "sim/board/processes/damaged_link.h"
#include "sim/board/soc/soc_machine.h"

namespace presil::fpga {
namespace {

using link::Call;

std::int64_t result_of(link::Access access) { return static_cast<std::int64_t>(access); }

}  // namespace

Kernel::Kernel(Caller& caller)
    : caller_(caller),
      machine_(soc_board::is_soc(caller.reporter().settings().board)
                   ? soc_board::make_machine(caller)
                   : make_paddle_machine(caller)) {
  caller.link().arena = board_.buffers().arena().description();
}

std::int64_t Kernel::fork(bool is_exact) {
  mappings_.clean_up_ended_processes();
  const int mailbox = static_cast<int>(caller_.request().value);
  const Process& child = caller_.processes().fork(*caller_.process(), mailbox, is_exact);
  machine_->on_fork(child);
  return child.id;
}

// It is no error of the run's: the process's status tells, and its parent may expect it.
void Kernel::report_crash() {
  const int signal = static_cast<int>(caller_.request().value);
  if (signal == SIGSEGV && cpu_.has_explained_fault()) return;
  caller_.report({.kind = Kind::crash,
                  .severity = Severity::warning,
                  .message = fmt::format("{} crashes here, with signal {} ({})",
                                         caller_.process()->program, signal, strsignal(signal))});
}

std::int64_t Kernel::handle_node_call() {
  const link::Request& request = caller_.request();
  const link::File file = request.file;
  if (file.node >= caller_.link().node_count) throw damaged_link();
  switch (request.call) {
    case Call::open:
      return driver_.open(file.node);
    case Call::map:
      return mappings_.map();
    case Call::ioctl:
      mappings_.clean_up_ended_processes();
      return driver_.ioctl(file.node, request.mode, request.address);
    case Call::read:
      return file.readable ? driver_.read(file.node, request.address, request.length) : -EBADF;
    case Call::write:
      return file.writable ? driver_.write(file.node, caller_.payload()) : -EBADF;
    default:
      return driver_.poll(file.node, request.mode);
  }
}

std::int64_t Kernel::handle() {
  const link::Request& request = caller_.request();
  if (caller_.process() != nullptr && request.call != Call::define_stack)
    machine_->before_request();
  switch (request.call) {
    case Call::join: {
      mappings_.clean_up_ended_processes();
      const std::span name = caller_.payload();
      const std::string program(reinterpret_cast<const char*>(name.data()), name.size());
      return caller_.processes().join(static_cast<int>(request.value), program).id;
    }
    case Call::fork:
      return fork(true);
    case Call::adopt:
      return fork(false);
    case Call::place_arena:
      caller_.space().place_arena(request.address, board_.buffers().arena().description());
      return 0;
    case Call::define_stack:
      return caller_.stacks().define(caller_.payload());
    case Call::exit:
      driver_.on_exit();
      mappings_.on_exit();
      return 0;
    case Call::crash:
      report_crash();
      return 0;
    case Call::output_flushed:
    case Call::collect:
      return 0;

    case Call::open:
    case Call::map:
    case Call::ioctl:
    case Call::read:
    case Call::write:
    case Call::poll:
      return handle_node_call();
    case Call::bad_pointer:
      return driver_.on_bad_pointer(request.address);

    case Call::unmap:
      return mappings_.unmap();
    case Call::protect:
      return mappings_.protect();
    case Call::owns:
      return caller_.space().owns(range_at(request.address, request.length)) ? 1 : 0;
    case Call::prepare_for_syscall:
      return cpu_.prepare_for_syscall() ? 1 : 0;
    case Call::finish_syscall:
      cpu_.finish_syscall();
      return 0;
    case Call::sleep:
      return machine_->sleep(request.value) ? 1 : 0;
    case Call::wait:
      return machine_->wait(request.value, request.mode != 0) ? 1 : 0;

    case Call::load:
      return result_of(cpu_.load());
    case Call::store:
      if (!request.is_posted) mappings_.clean_up_ended_processes();  // it may be a command
      return result_of(cpu_.store());
    case Call::overwrite:
      return result_of(cpu_.overwrite());
    case Call::probe:
      return result_of(cpu_.probe());
    case Call::open_page:
      return result_of(cpu_.open_page());
  }
  throw damaged_link();
}

void Kernel::publish(link::Link& link) {
  const std::uint64_t now_ns = board_.now_ns();
  simulated_ns_ += now_ns - std::exchange(published_ns_, now_ns);
  machine_->publish(link);
}

void Kernel::finish() {
  caller_.begin_alone();
  board_.finish_all();
  mappings_.clean_up_all_processes();
  board_.on_end_of_run();
}

}  // namespace presil::fpga
