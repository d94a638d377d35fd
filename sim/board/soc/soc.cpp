#include "sim/board/soc/soc.h"

#include <sys/mman.h>

namespace presil::soc_board {
namespace {

constexpr std::uint64_t cycles_for_a_spin = 10'000;
constexpr std::uint64_t max_cycles_for_a_cached_spin = 100'000'000;
// In real time.
constexpr std::uint64_t short_silence_ns = 10'000'000;
constexpr std::uint64_t long_silence_ns = 1'000'000'000;

}  // namespace

Soc::Soc(fpga::Caller& caller)
    : caller_(caller),
      layout_(lay_out(caller.reporter().settings())),
      memory_(caller, layout_.board, [this] { return fmt::format("cycle {}", platform_.cycle()); }),
      log_(caller, memory_.table(), [this] { return now_ns(); }),
      memory_watch_(memory_, layout_.board.buffers.size()),
      cached_spin_watch_(memory_, layout_.board.buffers.size()),
      injector_(caller, layout_.board),
      operations_(layout_.devices.size()),
      interrupts_(layout_.devices.size()),
      platform_(layout_, caller.reporter(), surroundings()) {
  platform_.reset();
}

Surroundings Soc::surroundings() {
  return {.memory_for = [this](std::size_t device, const std::string& master) -> rtl::Memory& {
            return injector_.watch(
                memory_.add_master(name_of(device) + "." + master, operations_[device]));
          },
          .bytes_at = [this](std::uint64_t address) -> const std::byte* {
            const Buffer* buffer = buffers().at(address);
            if (buffer == nullptr || injector_.refuses_bursts()) return nullptr;
            return buffer->device_view() + (address - buffer->allocation().physical.begin);
          },
          .origin = [this] { return caller_.origin(); },
          .report = [this](Finding finding) { caller_.report(std::move(finding)); },
          .on_line = [this](std::size_t device, bool is_high) { on_line(device, is_high); }};
}

void Soc::on_line(std::size_t device, bool is_high) {
  const std::optional<std::uint64_t> delay_ns = is_high ? injector_.delay_of_interrupt() : 0;
  if (!delay_ns) return;
  if (*delay_ns == 0) return interrupts_[device].set_level(is_high);
  late_.emplace(platform_.cycle() + platform_.cycles_in(*delay_ns), device);
}

// A line that has fallen meanwhile arrives as a pulse.
void Soc::deliver_late_interrupts() {
  for (; !late_.empty() && late_.begin()->first <= platform_.cycle(); late_.erase(late_.begin())) {
    const std::size_t device = late_.begin()->second;
    interrupts_[device].set_level(true);
    interrupts_[device].set_level(platform_.device(device).is_line_high());
  }
}

void Soc::pass_cycles(std::uint64_t cycles) {
  const std::uint64_t end = platform_.cycle() + cycles;
  run(cycles, [] { return false; });
  platform_.skip_to(end);
}

void Soc::on_register_write(std::size_t device) {
  const bool has_masters = !layout_.devices[device].masters.empty();
  if (has_masters) record_uncached_data();
  ++register_writes_;
  if (std::exchange(has_waited_, false)) {
    platform_.begin_operation(device);
    earlier_work_ = platform_.work();
    has_watched_cached_ = false;
    const std::uint64_t latency =
        layout_.board.memory_latency_cycles + injector_.begin_operation(platform_.operation());
    for (std::size_t i = 0; i < platform_.device_count(); ++i)
      platform_.device(i).set_memory_latency(latency);
  }
  operations_[device] = {platform_.operation(), caller_.origin()};
  if (has_masters) memory_watch_.start();
}

// A device that has finished at once needs no poll, so a single read may be the wait.
void Soc::access(std::size_t device, const Access& access) {
  interrupts_[device].may_be_pulse = false;
  platform_.access(device, access);
  memory_.commit_writes();
  if (access.writes || has_waited_) return;
  has_waited_ = layout_.devices[device].masters.empty() || has_worked_in_operation();
}

void Soc::record_cpu_data(const Buffer& buffer, Range range) {
  if (!caller_.reporter().settings().record || range.empty()) return;
  platform_.recorder()->look_at_memory(buffer.allocation().physical.begin + range.begin,
                                       {buffer.device_view() + range.begin, range.size()});
}

// Stores to uncached memory need no sync, so they are looked for: in each page that is in use.
void Soc::record_uncached_data() {
  if (!caller_.reporter().settings().record || !memory_watch_.take_possible_stores()) return;
  for (std::size_t i = 0; i < layout_.board.buffers.size(); ++i) {
    const Buffer& buffer = memory_.buffer(i);
    if (!buffer.is_coherent()) continue;
    std::vector<unsigned char> is_in_use(buffer.all().size() / fpga::page_bytes);
    if (mincore(buffer.device_view(), buffer.all().size(), is_in_use.data()) != 0)
      std::ranges::fill(is_in_use, 1);
    for (std::size_t page = 0; page < is_in_use.size(); ++page) {
      if ((is_in_use[page] & 1) == 0) continue;
      record_cpu_data(buffer, fpga::range_at(page * fpga::page_bytes, fpga::page_bytes));
    }
  }
}

std::uint64_t Soc::patience_ns() const {
  if (cached_spin_watch_.is_on()) return short_silence_ns;  // a spin traps at once
  if (!memory_.has_masters() || is_settled()) return 0;
  if (!memory_watch_.is_on()) return short_silence_ns;
  return has_checks() && !has_watched_cached_ ? long_silence_ns : 0;
}

void Soc::on_silence() {
  if (cached_spin_watch_.is_on()) return cached_spin_watch_.stop();
  if (!memory_watch_.is_on()) return memory_watch_.start();
  has_watched_cached_ = true;
  cached_spin_watch_.start();
}

void Soc::on_other_work() {
  if (cached_spin_watch_.is_on()) cached_spin_watch_.stop();
}

// A spin lets the designs run until they write those bytes, which makes the read a finding.
bool Soc::check_cpu_read(const Buffer& buffer, Range range, link::BytesUsed used) {
  const bool is_spin = cached_spin_watch_.is_spin(buffer, range);
  if (is_spin) {
    const auto is_stale = [&] { return !buffer.stale().first_run(range).empty(); };
    for (std::uint64_t cycles = 0;
         cycles < max_cycles_for_a_cached_spin && !is_stale() && !is_settled();
         cycles += cycles_for_a_spin) {
      pass_cycles(cycles_for_a_spin);
    }
    cached_spin_watch_.stop();
  }
  return memory_.check_cpu_read(buffer, range, used, is_spin);
}

void Soc::check_cpu_write(const Buffer& buffer, Range range) {
  memory_.note_cpu_write(buffer, range);
  if (buffer.is_coherent()) memory_watch_.note_store();
}

void Soc::on_coherent_access(Buffer& buffer, Range range, bool writes) {
  if (!writes && has_worked_in_operation()) on_wait();
  if (!memory_watch_.is_spin(buffer, range, caller_.request().pc, writes)) return;
  on_wait();
  bool has_written = false;
  memory_.on_next_write([&] {
    has_written = true;
    platform_.pause();
  });
  run(cycles_for_a_spin, [&] { return has_written; });
  memory_.on_next_write({});
  if (is_settled()) memory_watch_.stop();
}

}  // namespace presil::soc_board
