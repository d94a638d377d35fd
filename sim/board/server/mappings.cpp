#include "sim/board/server/mappings.h"

#include <sys/mman.h>

#include "sim/board/processes/damaged_link.h"
#include "sim/session/leaks.h"

namespace presil::fpga {
namespace {

bool is_private(const link::Request& request) { return (request.mode & MAP_TYPE) == MAP_PRIVATE; }

bool asks_to_write(const link::Request& request) { return (request.protection & PROT_WRITE) != 0; }

}  // namespace

// Gives the errno for a mapping that the descriptor's mode or the flags rule out, or 0.
int Mappings::refusal_of_mode() {
  const link::Request& request = caller_.request();
  if ((request.mode & MAP_TYPE) == 0) return EINVAL;
  if (request.file.readable && is_private(request) && asks_to_write(request)) {
    caller_.report({.kind = Kind::bad_address,
                    .rule = "private",
                    .message = "this mmap of the device is MAP_PRIVATE, so the device would never "
                               "see a write to it; it fails with EINVAL",
                    .fix = "pass MAP_SHARED"});
    return EINVAL;
  }
  if (request.file.readable && (request.file.writable || !asks_to_write(request))) return 0;
  caller_.report({.kind = Kind::bad_address,
                  .severity = Severity::warning,
                  .rule = "mode",
                  .message = fmt::format("this mmap fails with EACCES, since the device was not "
                                         "opened for {}",
                                         request.file.readable ? "writing" : "reading"),
                  .fix = "open it with O_RDWR"});
  return EACCES;
}

long Mappings::map() {
  const link::Request& request = caller_.request();
  AddressSpace& space = caller_.space();
  if (space.arena().empty()) throw damaged_link();
  board_.pass_system_call();
  if (request.length == 0 || request.address % page_bytes != 0 || request.value % page_bytes != 0) {
    return -EINVAL;
  }
  if (const int error = refusal_of_mode(); error != 0) return -error;
  if (request.address != 0) {
    const Range place = range_at(request.address, request.length).pages();
    if ((request.mode & MAP_FIXED_NOREPLACE) != 0 && space.is_in_use(place)) return -EEXIST;
    space.give_up_slots_at(place);
  }
  clean_up_ended_processes();
  const KernelDriver::Mappable found =
      driver_.mmap(request.file.node, request.length, request.value);
  if (found.error != 0) return -found.error;
  const Mapping mapping{.buffer = found.buffer,
                        .registers = found.registers,
                        .may_write = request.file.writable && !is_private(request),
                        .protection = static_cast<int>(request.protection),
                        .is_uncached = found.is_uncached};
  const std::uint64_t address =
      space.map(mapping, range_at(found.offset, request.length), request.address,
                found.buffer != nullptr && board_.allocates_on_mmap());
  return address != 0 ? static_cast<long>(address) : -ENOMEM;
}

long Mappings::unmap() {
  const link::Request& request = caller_.request();
  if (request.length == 0 || request.address % page_bytes != 0) return -EINVAL;
  const Range pages = range_at(request.address, request.length).pages();
  AddressSpace& space = caller_.space();
  for (const Mapping* mapping : space.within(pages)) {
    if (mapping->registers != nullptr) board_.log().call([] { return "munmap the registers"; });
  }
  clean_up_ended_processes();
  const auto how = static_cast<link::Unmapping>(request.mode);
  for (Buffer* buffer : space.unmap(pages, how, caller_.origin())) {
    board_.log().call([&] { return "munmap " + buffer->allocation().name(); });
    abandoned_.erase(buffer);
    if (caller_.processes().any_has(*buffer)) {
      excused_.insert(buffer);
    } else {
      excused_.erase(buffer);
      board_.free(*buffer);
    }
  }
  if (how == link::Unmapping::by_munmap) board_.pass_system_call();
  return 0;
}

long Mappings::protect() {
  const link::Request& request = caller_.request();
  if (request.address % page_bytes != 0) return -EINVAL;
  const Range pages = range_at(request.address, request.length).pages();
  std::uint64_t mapped_bytes = 0;
  for (const Mapping* mapping : caller_.space().within(pages)) {
    if (asks_to_write(request) && !mapping->may_write) return -EACCES;
    mapped_bytes += (mapping->pages & pages).size();
  }
  if (mapped_bytes != pages.size()) return -ENOMEM;
  caller_.space().protect(pages, static_cast<int>(request.protection));
  return 0;
}

void Mappings::report_leaks(const std::vector<Buffer*>& buffers) {
  if (!board_.has_checks() || !board_.allocates_on_mmap()) return;
  std::vector<Leak> leaks;
  for (const Buffer* buffer : buffers) {
    if (!excused_.insert(buffer).second) continue;
    const Allocation& allocation = buffer->allocation();
    const Origin& origin = allocation.allocated;
    leaks.push_back({allocation.name(), allocation.bytes, origin.stack(), origin.thread()});
  }
  for (const Finding& finding : leak_findings(leaks, "")) caller_.report(finding);
}

bool Mappings::is_callers_alone(const Buffer& buffer) const {
  return std::ranges::none_of(caller_.processes().live(), [&](const Process* process) {
    return !process->has_exited && process->space.has(buffer);
  });
}

void Mappings::on_exit() {
  clean_up_ended_processes();
  Process& process = *caller_.process();
  process.has_exited = true;
  if (caller_.processes().live().size() == 1) board_.finish_all();
  std::vector<Buffer*> leaked;
  for (Buffer* buffer : process.space.all_buffers()) {
    if (buffer->allocation().allocated.thread().process != process.number) continue;
    if (is_callers_alone(*buffer)) {
      leaked.push_back(buffer);
    } else {
      abandoned_.insert(buffer);
    }
  }
  report_leaks(leaked);
}

void Mappings::clean_up(Process& process) {
  std::vector<Buffer*> unused = caller_.processes().remove(process);
  std::erase_if(unused, [&](const Buffer* buffer) { return caller_.processes().any_has(*buffer); });
  std::vector<Buffer*> leaked = unused;
  std::erase_if(leaked, [&](const Buffer* buffer) { return abandoned_.erase(buffer) == 0; });
  report_leaks(leaked);
  for (Buffer* buffer : unused) {
    excused_.erase(buffer);
    board_.free_after_process(*buffer);
  }
}

void Mappings::clean_up_ended_processes() {
  const std::vector<Process*>& live = caller_.processes().live();
  if (live.size() == 1 && live[0] == caller_.process()) return;
  for (Process* process : std::vector(live)) {
    if (process != caller_.process() && !process->is_running()) clean_up(*process);
  }
}

void Mappings::clean_up_all_processes() {
  for (Process* process : std::vector(caller_.processes().live())) clean_up(*process);
}

}  // namespace presil::fpga
