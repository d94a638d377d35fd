// Sends what a board's devices are given and what they answer as events, for recordings, timelines
// and digests.
#pragma once

#include <deque>

#include "sim/board/soc/device/device.h"
#include "sim/board/soc/platform/memory_changes.h"
#include "sim/board/soc/platform/read_digest.h"
#include "sim/session/reporter.h"

namespace presil::soc_board {

class Recorder {
 public:
  using Devices = std::vector<std::unique_ptr<Device>>;

  // What it refers to must outlive it. `cycle` gives the board's.
  Recorder(Reporter& reporter, const Layout& layout, const Devices& devices,
           std::function<std::uint64_t()> cycle);

  // Returns what the device's next master is to use in the place of that memory.
  rtl::Memory& watch(std::size_t device, const std::string& master, rtl::Memory& memory);

  // Call it before the devices hear of it.
  void begin_operation(std::uint64_t number, std::size_t device);
  void before_access(std::size_t device, const Access& access);
  void after_access(std::size_t device, const Access& access);
  void on_line(std::size_t device, bool is_high);
  void on_settled(std::size_t device);
  // The CPU may have changed these bytes, as the devices see them.
  void look_at_memory(std::uint64_t address, std::span<const std::byte> bytes);
  // Sends what is waiting, since the run may end with no further call.
  void flush();
  void finish();

 private:
  class Master final : public rtl::Memory {
   public:
    Master(Recorder& recorder, std::size_t device, std::string name, rtl::Memory& memory)
        : device(device), name(std::move(name)), recorder_(recorder), memory_(memory) {}

    const std::byte* for_reading(Range addresses) override;
    bool write(std::uint64_t address, std::span<const std::byte> bytes) override;

    std::size_t device;
    std::string name;
    std::optional<Range> busy;  // its cycles in this operation
    rtl::MasterCounts earlier;  // before this operation

   private:
    void note_burst();

    Recorder& recorder_;
    rtl::Memory& memory_;
  };

  // An event that waits, with the bytes of its own.
  struct Waiting {
    event::Event event;
    std::string bytes;
  };

  [[nodiscard]] std::uint64_t time_of(std::uint64_t cycle) const;
  void send_access(std::size_t device, const Access& access);
  void add_device_data(std::size_t device, std::uint64_t address, std::span<const std::byte> bytes);
  void add(Waiting waiting);
  void send_traffic();
  void end_operation();

  Reporter& reporter_;
  const Settings& settings_;
  const Layout& layout_;
  const Devices& devices_;
  std::function<std::uint64_t()> cycle_;
  std::uint64_t period_ps_;
  std::deque<Master> masters_;
  MemoryChanges changes_;

  // A read's event needs its answer, and must still come before what happens while it lasts.
  std::vector<Waiting> waiting_;
  bool is_in_read_ = false;
  std::uint64_t access_cycle_ = 0;

  std::optional<Range> operation_;  // its cycles so far
  SparseBytes written_;
  std::vector<ReadDigest> reads_;  // of each device
};

}  // namespace presil::soc_board
