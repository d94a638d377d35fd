// The board's buffers as the designs' masters reach them, and the checks on their two views.
//
// presil does not know a design's commands. So an operation runs from the first register write
// after a wait to the end of the next wait, and each burst is held against the state of the cache.
#pragma once

#include <deque>

#include "sim/board/device/system.h"
#include "sim/board/soc/description/layout.h"
#include "sim/board/soc/description/sysfs.h"
#include "sim/rtl/bus/memory.h"

namespace presil::soc_board {

using fpga::Buffer;
using fpga::Origin;

// The latest operation of a device.
struct Operation {
  std::uint64_t number = 0;  // counts from 1 on the board; 0 before the first
  Origin latest_write;       // which is usually the command
};

class DmaMemory {
 public:
  // `now` gives the board's time for a finding.
  DmaMemory(fpga::Caller& caller, const Description& board, std::function<std::string()> now);

  fpga::BufferTable& table() { return table_; }
  Buffer& buffer(std::size_t index) { return *buffers_[index].buffer; }

  // For a master port, such as "scaler.m_axi". The operation must outlive this.
  rtl::Memory& add_master(std::string name, const Operation& operation);
  // Call it whenever the designs have run, before the CPU does.
  void commit_writes();
  // Call it whenever the CPU may have written to a buffer.
  void forget_clean_pages();
  [[nodiscard]] bool has_masters() const { return !masters_.empty(); }
  // That is called once, when a master next writes.
  void on_next_write(std::function<void()> action) { on_next_write_ = std::move(action); }

  // False for memory that is reserved at a fixed address, which the kernel does not map.
  [[nodiscard]] bool is_kernels(const Buffer& buffer) { return !state_of(buffer).is_reserved; }
  // A process is about to map the buffer.
  void on_map(Buffer& buffer, bool is_cached);

  // The kernel's DMA syncs, on offsets.
  void sync_for_device(Buffer& buffer, Range range, std::uint64_t direction, const Origin& origin);
  void sync_for_cpu(Buffer& buffer, Range range, std::uint64_t direction, const Origin& origin);

  void note_cpu_write(const Buffer& buffer, Range range);
  // Returns whether the read was a finding. That ends the run if the program spins on it.
  bool check_cpu_read(const Buffer& buffer, Range range, link::BytesUsed used, bool is_spin);

 private:
  static constexpr std::uint64_t no_page = ~std::uint64_t{0};

  struct Sync {
    bool was_made = false;
    Range range;
    std::uint64_t direction = 0;
    Origin origin;
  };
  struct State {
    Buffer* buffer;
    bool is_always_coherent;
    bool is_reserved;
    Sync for_device;
    Sync for_cpu;
    bool has_given_up = false;
    fpga::IntervalSet stored;  // what the CPU was seen to write since its last sync
  };

  class Master final : public rtl::Memory {
   public:
    Master(DmaMemory& memory, std::string name, const Operation& operation)
        : memory_(memory), name_(std::move(name)), operation_(operation) {}

    const std::byte* for_reading(Range addresses) override;
    bool write(std::uint64_t address, std::span<const std::byte> bytes) override;
    void commit();

    // These hold nothing that the CPU has not synced.
    std::uint64_t clean_read_page = no_page;
    std::uint64_t clean_written_page = no_page;

   private:
    std::byte* for_writing(Range addresses);
    Buffer* find(Range addresses, std::string_view verb);
    void check_read(Buffer& buffer, Range range);
    void check_write(Buffer& buffer, Range range);
    Range unsynced(Buffer& buffer, Range range, std::uint64_t& clean_page);
    void report(Finding finding) const;
    [[nodiscard]] std::string action(std::string_view verb) const;

    DmaMemory& memory_;
    std::string name_;
    const Operation& operation_;
    Buffer* latest_ = nullptr;
    Buffer* written_ = nullptr;  // and the run of offsets there that is not yet marked stale
    Range run_;
    std::shared_ptr<fpga::Job> job_;
  };

  State& state_of(const Buffer& buffer) { return buffers_[buffer.allocation().number - 1]; }
  [[nodiscard]] bool is_mapped(const Buffer& buffer, bool uncached) const;
  void watch_stores(Buffer& buffer, Range clean);
  Range first_stored(const Buffer& buffer, Range within);
  [[nodiscard]] Finding stray_access(Range addresses, const std::string& action) const;

  fpga::Caller& caller_;
  bool has_checks_;
  std::function<std::string()> now_;
  fpga::BufferTable table_;
  std::vector<State> buffers_;
  std::deque<Master> masters_;
  std::function<void()> on_next_write_;
};

}  // namespace presil::soc_board
