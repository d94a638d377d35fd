#include "sim/board/device/cpu_accesses.h"

#include <sys/mman.h>

#include <cstring>

#include "sim/board/checks/addresses.h"
#include "sim/board/processes/damaged_link.h"

namespace presil::fpga {
namespace {

// Every access to a page with stale bytes traps. These bound what that can cost; past them the
// pages are opened, and the run says so.
constexpr std::uint32_t max_traps_for_a_site = 20'000;
constexpr std::uint64_t max_bytes_opened = 16 * page_bytes;
// The instructions of an unrolled loop count as one site: those this near to its first trap.
constexpr std::uintptr_t site_bytes = 256;

bool is_guarded(const Buffer& buffer, std::uint64_t offset, int protection) {
  const Guard guard = buffer.guards().at(offset);
  return protection == PROT_READ ? guard == Guard::closed : guard != Guard::open;
}

// If not, its page is guarded only because the board wants to hear of an access.
bool is_near_stale_bytes(const Buffer& buffer, Range range) {
  return buffer.stale().untouched_pages(range.pages()).empty();
}

}  // namespace

Range CpuAccesses::asked() const {
  return range_at(caller_.request().address, caller_.request().length);
}

// Null unless the program may access the request's address in that way.
const Mapping* CpuAccesses::mapping_for(int protection) const {
  const Mapping* mapping = caller_.space().find(caller_.request().address);
  if (mapping == nullptr || !mapping->permits(protection)) return nullptr;
  if (asked().end > mapping->pages.end) throw damaged_link();
  return mapping;
}

CpuAccesses::Part CpuAccesses::part_of(const Mapping& mapping, Range addresses) {
  return {*mapping.buffer, rebased(addresses & mapping.pages, mapping.base, 0)};
}

std::vector<CpuAccesses::Part> CpuAccesses::parts_of(Range addresses, int protection) const {
  std::vector<Part> parts;
  for (const Mapping* mapping : caller_.space().within(addresses)) {
    if (mapping->buffer != nullptr && mapping->permits(protection)) {
      parts.push_back(part_of(*mapping, addresses));
    }
  }
  return parts;
}

link::Access CpuAccesses::refuse(int protection) {
  const std::uint64_t address = caller_.request().address;
  if (!caller_.space().owns(range_at(address, 1))) return link::Access::not_mapped;
  const auto action = [&] { return protection == PROT_READ ? "the CPU reads" : "the CPU writes"; };
  auto problem = address_problem(caller_.space().buffers(), address, 1, action);
  const bool explains = problem && problem->kind != Kind::bad_address && board_.has_checks();
  explained_for_ = explains ? caller_.process() : nullptr;
  if (explains) caller_.report(std::move(*problem));
  return link::Access::fault;
}

CpuAccesses::Site& CpuAccesses::callers_site() {
  const Stack stack = caller_.origin().stack();
  const std::uintptr_t pc = stack.empty() ? 0 : stack[0];
  const std::uintptr_t return_address = stack.size() < 2 ? 0 : stack[1];
  const auto nearest = sites_.lower_bound({return_address, pc - std::min(pc, site_bytes)});
  const bool is_near = nearest != sites_.end() && nearest->first.first == return_address &&
                       nearest->first.second <= pc + site_bytes;
  return is_near ? nearest->second : sites_[{return_address, pc}];
}

// Once for each site.
void CpuAccesses::give_up(const Buffer& buffer, std::string_view reason) {
  if (!board_.has_checks() || std::exchange(callers_site().has_given_up, true)) return;
  ++caller_.reporter().counter("gave_up", name_of(Kind::missing_invalidate), "count");
  caller_.note(
      fmt::format("note: the missing-invalidate check gave up on pages of {}, and on any "
                  "others that this code touches: {}. To keep them checked, invalidate a result "
                  "first, and keep other busy data off its pages",
                  buffer.allocation().name(), reason));
}

bool CpuAccesses::can_afford_trap(const Buffer& buffer) {
  if (!board_.has_checks()) return false;
  std::uint32_t& traps = callers_site().traps;
  if (traps < max_traps_for_a_site) {
    ++traps;
    return true;
  }
  give_up(buffer, fmt::format("it has made {} accesses to pages that are not invalidated",
                              max_traps_for_a_site));
  return false;
}

// After one finding the rest of the stale range is read at full speed.
bool CpuAccesses::reads_stale(const Part& part, link::BytesUsed used) {
  if (!board_.check_cpu_read(part.buffer, part.range, used)) return false;
  PageGuards& guards = part.buffer.guards();
  guards.allow_reads(guards.run_at(part.range.begin));
  return true;
}

link::Access CpuAccesses::load() {
  const Mapping* mapping = mapping_for(PROT_READ);
  if (mapping == nullptr) return refuse(PROT_READ);
  const std::span<std::byte> bytes = caller_.loaded_bytes();
  if (mapping->registers != nullptr) {
    mapping->registers->load(asked().begin - mapping->base, bytes);
    const link::Request& request = caller_.request();
    if (request.is_posted && std::memcmp(bytes.data(), &request.value, sizeof request.value) != 0) {
      throw Error("a register did not read as the board had forecast, which is a bug in presil");
    }
    return link::Access::done;
  }
  const Part part = part_of(*mapping, asked());
  const auto used = static_cast<link::BytesUsed>(caller_.request().mode);
  if (!is_guarded(part.buffer, part.range.begin, PROT_READ)) {
    caller_.space().reopen_if_closed(asked().begin, PROT_READ);
  } else if (part.buffer.is_coherent()) {
    board_.on_coherent_access(part.buffer, part.range, false);
  } else if (!reads_stale(part, used) && !can_afford_trap(part.buffer)) {
    part.buffer.guards().allow_reads(part.range.pages());
  }
  std::memcpy(bytes.data(), part.buffer.cpu_view() + part.range.begin, bytes.size());
  return link::Access::done;
}

// A sweep through a buffer opens twice as much each time.
void CpuAccesses::open_ahead(const Part& part) {
  Range pages = part.range.pages();
  if (&part.buffer == opened_buffer_ && pages.begin == opened_pages_.end) {
    pages.end = pages.begin + std::min(2 * opened_pages_.size(), max_bytes_opened);
  }
  opened_buffer_ = &part.buffer;
  opened_pages_ = pages;
  part.buffer.open_for_writing(pages);
}

void CpuAccesses::write(const Part& part, std::span<const std::byte> bytes) {
  std::ranges::copy(bytes, part.buffer.cpu_view() + part.range.begin);
  part.buffer.cpu_writes(part.range);
}

link::Access CpuAccesses::store() {
  const Mapping* mapping = mapping_for(PROT_WRITE);
  if (mapping == nullptr) return refuse(PROT_WRITE);
  const link::Request& request = caller_.request();
  const std::span<const std::byte> source = request.length <= sizeof request.value
                                                ? std::as_bytes(std::span(&request.value, 1))
                                                : caller_.payload();
  if (source.size() < request.length) throw damaged_link();
  const std::span bytes = source.first(request.length);
  if (mapping->registers != nullptr) {
    mapping->registers->store(request.address - mapping->base, bytes);
    return link::Access::done;
  }
  const Part part = part_of(*mapping, asked());
  if (!is_guarded(part.buffer, part.range.begin, PROT_WRITE)) {
    caller_.space().reopen_if_closed(request.address, PROT_WRITE);
  } else if (part.buffer.is_coherent()) {
    board_.on_coherent_access(part.buffer, part.range, true);
  } else {
    board_.check_cpu_write(part.buffer, part.range);
    if (is_near_stale_bytes(part.buffer, part.range) && !can_afford_trap(part.buffer))
      open_ahead(part);
  }
  write(part, bytes);
  return link::Access::done;
}

link::Access CpuAccesses::overwrite() {
  for (const Part& part : parts_of(asked(), PROT_WRITE)) {
    board_.check_cpu_write(part.buffer, part.range);
    part.buffer.cpu_writes(part.range);
  }
  return link::Access::done;
}

link::Access CpuAccesses::probe() {
  const link::Request& request = caller_.request();
  const int protection = static_cast<int>(request.protection);
  const Mapping* mapping = mapping_for(protection);
  if (mapping == nullptr) return refuse(protection);
  if (mapping->buffer == nullptr ||
      is_guarded(*mapping->buffer, request.address - mapping->base, protection)) {
    return link::Access::trap;
  }
  caller_.space().reopen_if_closed(request.address, protection);
  return link::Access::retry;
}

link::Access CpuAccesses::open_page() {
  if (const link::Access access = probe(); access != link::Access::trap) return access;
  const link::Request& request = caller_.request();
  const Mapping& mapping = *caller_.space().find(request.address);
  const std::string_view instruction(reinterpret_cast<const char*>(caller_.payload().data()),
                                     caller_.payload().size());
  if (mapping.registers != nullptr) {
    caller_.end_run(
        {.kind = Kind::unsupported,
         .message = fmt::format("this `{}` instruction cannot be simulated on register {:#05x}",
                                instruction, request.address - mapping.base),
         .fix = "access registers through a volatile pointer"});
  }
  const Part part = part_of(mapping, range_at(request.address, 1));
  if (!is_near_stale_bytes(part.buffer, part.range)) {
    part.buffer.guards().set(part.range.pages(), Guard::open);
    return link::Access::retry;
  }
  if (request.protection == PROT_WRITE) {
    board_.check_cpu_write(part.buffer, part.range);
    open_ahead(part);
  } else if (reads_stale(part, link::BytesUsed::all)) {
    return link::Access::retry;
  } else {
    part.buffer.guards().allow_reads(part.range.pages());
  }
  give_up(part.buffer, fmt::format("presil cannot follow its `{}` instruction", instruction));
  return link::Access::retry;
}

bool CpuAccesses::prepare_for_syscall() {
  const link::Request& request = caller_.request();
  const int protection = static_cast<int>(request.protection);
  for (const Part& part : parts_of(asked(), protection)) {
    if (protection == PROT_READ) {
      board_.check_cpu_read(part.buffer, part.range, link::BytesUsed::all);
    } else if (!request.single_threaded) {
      share_end_pages(part);
    }
  }
  // Another thread's or process's operation may guard a page while the call lasts.
  const bool is_alone = request.single_threaded && caller_.processes().live().size() == 1;
  if (is_alone && caller_.space().is_open(asked(), protection)) return false;
  caller_.space().open_for_syscall(request.thread.id, asked(), protection);
  return true;
}

// While the call lasts, another thread's store beside the range would go unseen, and be lost.
void CpuAccesses::share_end_pages(const Part& part) {
  const Range pages = part.range.pages();
  for (const Range beside :
       {Range{pages.begin, part.range.begin}, Range{part.range.end, pages.end}}) {
    if (part.buffer.stale().first_run(beside).empty()) continue;
    board_.check_cpu_write(part.buffer, part.range);
    part.buffer.open_for_writing(beside.pages());
    give_up(part.buffer,
            "a system call fills a part of one while other threads may write the rest");
  }
}

void CpuAccesses::finish_syscall() {
  const link::Request& request = caller_.request();
  for (const Part& part : parts_of(range_at(request.address, request.value), PROT_WRITE)) {
    board_.check_cpu_write(part.buffer, part.range);
    part.buffer.cpu_writes(part.range);
  }
  caller_.space().close_after_syscall(request.thread.id, asked());
}

bool CpuAccesses::read_from_buffer(std::uint64_t address, std::span<std::byte> bytes) {
  const std::vector<Part> parts = parts_of(range_at(address, bytes.size()), PROT_READ);
  if (parts.size() != 1 || parts[0].range.size() != bytes.size()) return false;
  const auto& [buffer, range] = parts[0];
  board_.check_cpu_read(buffer, range, link::BytesUsed::all);
  std::memcpy(bytes.data(), buffer.cpu_view() + range.begin, bytes.size());
  return true;
}

bool CpuAccesses::read_argument(std::span<std::byte> bytes) {
  if (read_from_buffer(caller_.request().address, bytes)) return true;
  if (caller_.payload().size() - sent_words().size() < bytes.size()) return false;
  std::ranges::copy(caller_.payload().first(bytes.size()), bytes.begin());
  return true;
}

std::span<const std::byte> CpuAccesses::sent_words() const {
  const std::uint64_t count = caller_.request().value;
  if (count > caller_.payload().size() / sizeof(link::ProgramWord)) throw damaged_link();
  return caller_.payload().last(count * sizeof(link::ProgramWord));
}

std::optional<link::ProgramWord> CpuAccesses::sent_word(std::uint64_t address) const {
  for (auto rest = sent_words(); !rest.empty(); rest = rest.subspan(sizeof(link::ProgramWord))) {
    link::ProgramWord word;
    std::memcpy(&word, rest.data(), sizeof word);
    if (word.address == address) return word;
  }
  return std::nullopt;
}

bool CpuAccesses::has_word(std::uint64_t address) const { return sent_word(address).has_value(); }

long CpuAccesses::ask_for_word(std::uint64_t address) {
  caller_.link().reply.value = address;
  return link::needs_word;
}

bool CpuAccesses::read_word(std::uint64_t address, std::span<std::byte, 8> bytes) {
  if (read_from_buffer(address, bytes)) return true;
  const std::optional<link::ProgramWord> word = sent_word(address);
  if (!word || word->is_readable == 0) return false;
  std::ranges::copy(word->bytes, bytes.begin());
  return true;
}

bool CpuAccesses::copy_to_program(std::uint64_t address, std::span<const std::byte> bytes) {
  const Range addresses = range_at(address, bytes.size());
  if (!caller_.space().owns(addresses)) {
    caller_.copy_out(address, bytes);
    return true;
  }
  const std::vector<Part> parts = parts_of(addresses, PROT_WRITE);
  if (parts.size() != 1 || parts[0].range.size() != bytes.size()) return false;
  board_.check_cpu_write(parts[0].buffer, parts[0].range);
  write(parts[0], bytes);
  return true;
}

}  // namespace presil::fpga
