// The CPU's accesses to the designs' slave ports, by their physical addresses.
#pragma once

#include "sim/board/processes/registers.h"
#include "sim/board/soc/waits.h"

namespace presil::soc_board {

class RegisterBus final : public fpga::Registers {
 public:
  RegisterBus(Soc& soc, Waits& waits) : soc_(soc), waits_(waits) {}

  // An access that is wider than the port goes in beats of its width, in ascending order.
  void load(std::uint64_t address, std::span<std::byte> bytes) override;
  void store(std::uint64_t address, std::span<const std::byte> bytes) override;

  [[nodiscard]] bool has_device_within(Range addresses) const;

 private:
  struct Place {
    std::size_t device;
    std::size_t port;
    std::uint64_t offset;
  };

  [[nodiscard]] std::optional<Place> find(std::uint64_t address) const;
  [[nodiscard]] const SlavePort& port_at(const Place& place) const;
  [[nodiscard]] std::string name_of(const Place& place) const;
  void access(std::uint64_t address, std::span<std::byte> bytes, bool writes);
  void check_shape(const Place& place, std::size_t bytes, bool writes) const;
  void note(const Place& place, std::span<const std::byte> bytes, bool writes);

  Soc& soc_;
  Waits& waits_;
  // For the log: the place and the value of the latest access, if that was a read.
  std::optional<std::tuple<std::size_t, std::size_t, std::uint64_t, std::uint64_t>> latest_read_;
  std::uint64_t repeats_ = 0;
};

}  // namespace presil::soc_board
