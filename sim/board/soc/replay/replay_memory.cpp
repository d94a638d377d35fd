#include "sim/board/soc/replay/replay_memory.h"

#include <cstdlib>

namespace presil::soc_board {

ReplayMemory::ReplayMemory(const Description& board, Reporter& reporter) : reporter_(reporter) {
  for (const BufferEntry& entry : board.buffers) {
    const Range addresses = addresses_of(entry);
    // Its pages take no room until they are used.
    auto* const bytes = static_cast<std::byte*>(std::calloc(addresses.size(), 1));
    if (bytes == nullptr) throw Error("there is no memory for {}", entry.name);
    buffers_.push_back({addresses, {bytes, std::free}});
  }
}

std::byte* ReplayMemory::at(std::uint64_t address) const {
  for (const auto& [addresses, bytes] : buffers_) {
    if (address >= addresses.begin && address < addresses.end)
      return bytes.get() + (address - addresses.begin);
  }
  return nullptr;
}

rtl::Memory& ReplayMemory::add_master(std::string name, OnWrite on_write) {
  return masters_.emplace_back(*this, std::move(name), std::move(on_write));
}

std::byte* ReplayMemory::Master::find(Range addresses, std::string_view verb) const {
  std::byte* const found = memory_.at(addresses.begin);
  if (found != nullptr) return found;
  memory_.reporter_.report(
      {.kind = Kind::bad_address,
       .rule = fmt::format("{} {}", name_, verb),
       .message = fmt::format("{} {} {} bytes at {:#x}, which is in no buffer", name_, verb,
                              addresses.size(), addresses.begin)});
  return nullptr;
}

bool ReplayMemory::Master::write(std::uint64_t address, std::span<const std::byte> bytes) {
  std::byte* const place = find({address, address + bytes.size()}, "writes");
  if (place == nullptr) return false;
  on_write_(address, bytes);
  std::ranges::copy(bytes, place);
  return true;
}

}  // namespace presil::soc_board
