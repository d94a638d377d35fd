#include "sim/board/processes/stack_table.h"

#include <cstring>

#include "sim/board/link/messages.h"
#include "sim/board/processes/damaged_link.h"

namespace presil::fpga {
namespace {

constexpr unsigned offset_bits = 48;
constexpr std::uint64_t offset_mask = (std::uint64_t{1} << offset_bits) - 1;
constexpr std::size_t max_modules = 0xFFFF;

}  // namespace

StackTable::StackTable() { number_of(Stack()); }

std::uint32_t StackTable::number_of(Stack stack) {
  const auto [entry, is_new] = numbers_.try_emplace(std::move(stack), stacks_.size());
  if (is_new) stacks_.push_back(&entry->first);
  return entry->second;
}

std::uint64_t StackTable::number_of(const std::string& module) {
  const auto [entry, is_new] = module_numbers_.try_emplace(module, modules_.size() + 1);
  if (is_new) modules_.push_back(&entry->first);
  if (modules_.size() > max_modules) {
    throw Error("more than {} different programs and libraries have used the board", max_modules);
  }
  return entry->second;
}

std::uint32_t StackTable::define(std::span<const std::byte> entries) {
  Stack stack;
  for (link::StackEntry entry; entries.size() >= sizeof entry;) {
    std::memcpy(&entry, entries.data(), sizeof entry);
    entries = entries.subspan(sizeof entry);
    if (entry.path_bytes > entries.size()) throw damaged_link();
    const std::string module(reinterpret_cast<const char*>(entries.data()), entry.path_bytes);
    entries = entries.subspan(entry.path_bytes);
    stack.push_back((number_of(module) << offset_bits) | (entry.offset & offset_mask));
  }
  return number_of(std::move(stack));
}

const Stack& StackTable::at(std::uint32_t number) const {
  if (number >= stacks_.size()) throw damaged_link();
  return *stacks_[number];
}

std::optional<Frame> StackTable::locate(std::uintptr_t frame) const {
  const std::uint64_t module = frame >> offset_bits;
  if (module == 0) return locate_in_this_process(frame);
  return Frame{.module = *modules_.at(module - 1), .offset = frame & offset_mask};
}

}  // namespace presil::fpga
