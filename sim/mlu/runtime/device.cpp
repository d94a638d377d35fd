// The simulated MLU behind cnrt: the machine, with its checks, console and report.
#include <algorithm>
#include <bit>
#include <cctype>
#include <cstring>
#include <optional>

#include "host/mlu/cnrt/driver.h"
#include "sim/mlu/checks/checks.h"
#include "sim/mlu/checks/host_side.h"
#include "sim/mlu/checks/messages.h"
#include "sim/mlu/rtl/engine.h"
#include "sim/mlu/runtime/chip_file.h"
#include "sim/mlu/runtime/console.h"
#include "sim/mlu/runtime/journal.h"
#include "sim/mlu/runtime/queues/queue_checks.h"
#include "sim/mlu/runtime/registry.h"
#include "sim/mlu/runtime/schedule.h"
#include "sim/mlu/runtime/summary.h"
#include "util/os/error.h"

namespace presil::mlu {
namespace {

constexpr int default_arch = 372;
constexpr int largest_union = 16;
constexpr int largest_dimension = 1 << 16;
// Of a new buffer. More would take host memory that the program may never use.
constexpr std::size_t junk_bytes = 2 << 20;

// The board of `presil run`, or else the chip that the program was built for.
Chip choose_chip(const Settings& settings) {
  if (!settings.board.text.empty()) return read_chip(settings.board);
  const int built_for = Registry::instance().preferred_arch();
  const int arch = built_for != 0 ? built_for : default_arch;
  for (Chip& chip : builtin_chips()) {
    if (chip.arch == arch) return std::move(chip);
  }
  throw Error("no board has the architecture mtp_{}", arch);
}

cnrtDeviceProp_t properties_of(const Chip& chip) {
  cnrtDeviceProp_t properties{
      .totalMem = static_cast<int>(chip.gdram_bytes >> 20),
      .major = chip.arch / 100,
      .minor = 0,
      .maxDim = {largest_dimension, largest_dimension, largest_dimension},
      .ipuClockRate = static_cast<int>(chip.timing.clock_mhz * 1000),
      .clusterCount = chip.clusters,
      .McorePerCluster = cores_per_cluster,
      .maxClusterCountPerUnionTask =
          std::min(largest_union, static_cast<int>(std::bit_floor<unsigned>(chip.clusters))),
      .NramSizePerMcore = static_cast<int>(chip.nram_bytes),
      .WramSizePerMcore = static_cast<int>(chip.wram_bytes),
      .SramSizePerMcore = static_cast<int>(chip.sram_bytes),
      .ISAVersion = chip.arch};
  std::ranges::transform(chip.name.substr(0, sizeof properties.name - 1), properties.name,
                         [](unsigned char letter) { return std::toupper(letter); });
  return properties;
}

class Device final : public cnrt::Driver, public Observer {
 public:
  Device() {
    reporter_.name_board(machine_.chip().name);
    if (reporter_.settings().check) {
      machine_.attach(checks_.emplace(
          [this](const Finding& finding) { report(reporter_, finding); }, machine_));
      watch_host(reporter_, machine_.memory(), pinned_);
      queue_checks_.emplace(reporter_, machine_.memory(), pinned_);
    }
    Registry::instance().attach(machine_);
  }

  [[nodiscard]] const cnrtDeviceProp_t& properties() const override { return properties_; }
  [[nodiscard]] double dram_gb_per_s() const override {
    return machine_.chip().timing.dram_gb_per_s;
  }
  [[nodiscard]] std::size_t free_bytes() const override { return free_bytes_; }

  void* allocate(std::size_t bytes) override {
    Object* const object =
        bytes <= free_bytes_ ? machine_.memory().allocate(Space::gdram, bytes) : nullptr;
    if (object == nullptr) return nullptr;
    object->from_host = true;
    std::memset(object->begin, junk_byte, std::min(bytes, junk_bytes));
    if (checks_) checks_->allocated(*object);
    free_bytes_ -= bytes;
    return object->begin;
  }

  void release(void* allocation) override {
    Object& object = *machine_.memory().find(word(allocation));
    if (queue_checks_) queue_checks_->releasing(object);
    if (checks_) checks_->releasing(object);
    free_bytes_ += object.bytes;
    machine_.memory().release(object);
  }

  void* allocate_pinned(std::size_t bytes) override {
    PinnedMemory::Buffer* const buffer = pinned_.allocate(bytes);
    if (buffer == nullptr) return nullptr;
    if (checks_) buffer->allocated = host_stack();
    return buffer->begin;
  }

  void release_pinned(void* allocation) override {
    const PinnedMemory::Buffer& buffer = *pinned_.find(word(allocation));
    if (!queue_checks_) return pinned_.release(buffer, {});
    queue_checks_->releasing(buffer);
    if (std::optional<Finding> overrun = PinnedMemory::check_padding(buffer)) {
      overrun->stack = host_stack();
      report(reporter_, *overrun);
    }
    pinned_.release(buffer, host_stack());
  }

  void misused(Misuse how, const std::string& what, const void* pointer) override {
    if (!checks_) return;
    constexpr std::array kinds{Kind::out_of_bounds, Kind::bad_address, Kind::wrong_space};
    const Object* const object = machine_.memory().find(word(pointer));
    const PinnedMemory::Buffer* const buffer = pinned_.find(word(pointer));
    const bool freed = (object != nullptr && !object->live) || (buffer != nullptr && !buffer->live);
    Finding finding{.kind = freed ? Kind::use_after_free : kinds.at(static_cast<std::size_t>(how)),
                    .rule = "cnrt",
                    .message = what,
                    .stack = host_stack()};
    if (object != nullptr) add_lifetime(finding, *object);
    if (buffer != nullptr) PinnedMemory::add_lifetime(finding, *buffer);
    report(reporter_, finding);
  }

  void not_launched(const char* key, const std::string& reason) override try {
    if (!checks_) return;
    const char* const name = key != nullptr ? Registry::instance().find(key).name : "a kernel";
    report(reporter_, {.kind = Kind::protocol,
                       .rule = reason,
                       .message = fmt::format("{} did not run: {}", name, reason),
                       .stack = host_stack()});
  } catch (const std::exception& error) {
    reporter_.fail(error.what());
  }

  void unsupported(const std::string& what, const std::string& fix) override {
    report(reporter_, {.kind = Kind::unsupported,
                       .rule = what,
                       .message = what,
                       .fix = fix,
                       .stack = host_stack()});
  }

  Place locate(const void* address) override {
    const Object* const object = machine_.memory().find(word(address));
    if (object != nullptr) {
      if (!object->from_host || !object->holds(word(address), 1)) return {Side::device};
      return {Side::device, {object->begin, object->bytes}};
    }
    const PinnedMemory::Buffer* const buffer = pinned_.find(word(address));
    if (buffer == nullptr) return {};
    const bool is_inside = address >= buffer->begin && address < buffer->begin + buffer->bytes;
    if (!buffer->live || !is_inside) return {Side::pinned};
    return {Side::pinned, {buffer->begin, buffer->bytes}};
  }

  cnrt::Time transfer(Path path, void* to, const void* from, std::size_t bytes,
                      const cnrt::Submission& submission) override {
    reveal(to, from);
    cnrt::Time end = 0;
    const auto move = [&] {
      if (checks_) checks_->copied(to, path == Path::fill ? nullptr : from, bytes);
      if (path == Path::fill) {
        std::memset(to, *static_cast<const unsigned char*>(from), bytes);
      } else {
        std::memmove(to, from, bytes);
      }
      end = end_transfer(path, bytes, {static_cast<const std::byte*>(to), bytes},
                         submission.earliest);
    };
    if (queue_checks_) {
      const auto size = static_cast<std::int64_t>(bytes);
      const Region source = path == Path::fill ? Region{} : Region{word(from), size};
      queue_checks_->copy(submission, {word(to), size}, source, std::cref(move));
    } else {
      move();
    }
    return end;
  }

  cnrt::Time rearrange(Path path, const cnrt::Rearrangement& copy,
                       const cnrt::Submission& submission) override {
    reveal(copy.to, copy.from);
    if (queue_checks_) queue_checks_->rearrange(submission, copy);
    copy.for_each_run([&](std::byte* to, const std::byte* from) {
      if (checks_) checks_->copied(to, path == Path::fill ? nullptr : from, copy.run_bytes);
      std::memmove(to, from, copy.run_bytes);
    });
    return end_transfer(path, copy.bytes(), {copy.to, copy.to_extent()}, submission.earliest);
  }

  Launched launch(const char* key, std::span<const std::byte> arguments, cnrtDim3_t dim,
                  int clusters, const cnrt::Submission& submission) override try {
    const Kernel& kernel = Registry::instance().find(key);
    if (const std::string misfit = machine_.chip().misfit(kernel.footprint); !misfit.empty()) {
      throw Error("the kernel {} {}", kernel.name, misfit);
    }
    if (arguments.size() != kernel.argument_bytes) {
      throw Error(
          "the arguments of {} take {} bytes on the host and {} on the device; a type must "
          "not depend on __BANG_ARCH__",
          kernel.name, arguments.size(), kernel.argument_bytes);
    }
    Launch launch{&kernel, arguments.data(), dim.x, dim.y, dim.z, {clusters}, checks_.has_value()};
    launch.listener = journal_.begin(launch, schedule_.place(launch, submission.earliest));
    if (rtl_) rtl_->begin_launch();
    const Outcome outcome = machine_.run(launch);
    summary_.add(launch, outcome, console_.end_launch());
    if (checks_) queue_checks_->launched(submission, kernel.name, checks_->races().take_uses());
    const Picoseconds end = schedule_.kernel(outcome);
    journal_.end(outcome, end, rtl_ ? rtl_->end_launch() : 0);
    machine_.memory().hide_revealed();
    summary_.reach(end);
    return {end, !outcome.stopped};
  } catch (const std::exception& error) {
    std::fflush(nullptr);
    reporter_.fail(error.what());
  }

  void finished(cnrt::WorkId work) override {
    if (queue_checks_) queue_checks_->finish(work);
  }
  void destroying(cnrt::QueueId queue) override {
    if (queue_checks_) queue_checks_->destroying(queue);
  }
  void call_begins() override {
    if (queue_checks_) queue_checks_->call_begins();
  }
  void call_ends() override {
    if (queue_checks_) queue_checks_->call_ends();
  }
  void process_ends() override {
    if (queue_checks_) queue_checks_->process_ends();
  }

 private:
  void reveal(const void* to, const void* from) {
    for (const void* side : {to, from}) {
      if (Object* const object = machine_.memory().find(word(side))) {
        machine_.memory().reveal(*object);
      }
    }
  }

  // `result` holds the `bytes` that were moved, and any gaps between them.
  cnrt::Time end_transfer(Path path, std::size_t bytes, std::span<const std::byte> result,
                          cnrt::Time earliest) {
    const Interval interval = schedule_.transfer(path, bytes, earliest);
    if (rtl_) rtl_->count_copy();
    journal_.copy(path, result, interval);
    machine_.memory().hide_revealed();
    summary_.reach(interval.end);
    return interval.end;
  }

  void stopped(const Finding& finding) override {
    console_.flush_all();
    report(reporter_, finding);
  }
  void progress() override { console_.flush(); }

  Reporter& reporter_ = Reporter::instance();
  Machine machine_{choose_chip(reporter_.settings()), *this};
  cnrtDeviceProp_t properties_ = properties_of(machine_.chip());
  std::size_t free_bytes_ = machine_.chip().gdram_bytes;
  PinnedMemory pinned_;
  std::optional<Checks> checks_;
  std::optional<QueueChecks> queue_checks_;
  std::unique_ptr<rtl::RtlVectorEngine> rtl_ = rtl::RtlVectorEngine::open(
      machine_, reporter_, [this](const Finding& finding) { report(reporter_, finding); });
  Console console_{machine_, reporter_};
  Schedule schedule_{machine_.chip()};
  Journal journal_{machine_.chip(), reporter_};
  Summary summary_{machine_.chip(), reporter_};
};

}  // namespace
}  // namespace presil::mlu

presil::cnrt::Driver& presil::cnrt::Driver::instance() try {
  static mlu::Device& device = *new mlu::Device;
  return device;
} catch (const std::exception& error) {
  std::fflush(nullptr);
  Reporter::instance().fail(error.what());
}
