#include "sim/cli/recordings/soc_operation.h"

#include <fmt/format.h>

#include <utility>

#include "util/os/units.h"

namespace presil::recording {
namespace {

using event::Number;

constexpr std::size_t max_values_kept = 4096;  // of one register in one operation

// "64 bytes at 0x10000000: 01 00 00 00 ..."
std::string data_text(Number address, std::string_view bytes) {
  constexpr std::size_t bytes_shown = 16;
  const std::vector<std::uint8_t> first(bytes.begin(),
                                        bytes.begin() + std::min(bytes.size(), bytes_shown));
  return fmt::format("{} at {:#x}: {:02x}{}", counted(bytes.size(), "byte"), address,
                     fmt::join(first, " "), bytes.size() > bytes_shown ? " ..." : "");
}

std::optional<std::string> difference_of(const SparseBytes& left, const SparseBytes& right,
                                         std::string_view absent) {
  const std::optional<SparseBytes::Difference> found = left.compare(right);
  if (!found) return std::nullopt;
  const auto text = [&](std::optional<std::byte> value) {
    return value ? fmt::format("{:#04x}", static_cast<unsigned>(*value)) : std::string(absent);
  };
  return fmt::format(
      "the byte at {:#x} is {} against {}{}", found->address, text(found->left), text(found->right),
      found->count == 1 ? "" : fmt::format(", and {} more differ", found->count - 1));
}

}  // namespace

void SocOperation::take(const event::Event& event) {
  if (std::exchange(is_done_, false)) {
    outputs_.clear();
    reads_.clear();
    interrupts_ = 0;
  }
  std::visit(
      event::Overload{
          [&](const event::Board&) { devices_.clear(); },
          [&](const event::Device& it) { devices_.emplace_back(it.name); },
          [&](const event::CpuData& it) { inputs_.set(it.address, bytes_of_text(it.bytes)); },
          [&](const event::DeviceData& it) { outputs_.set(it.address, bytes_of_text(it.bytes)); },
          [&](const event::Access& it) {
            if (it.writes) return;
            std::vector<std::string>& values = reads_[{it.device, it.offset}];
            if (values.size() == max_values_kept) values.pop_back();
            if (values.empty() || values.back() != it.bytes) values.emplace_back(it.bytes);
          },
          [&](const event::Line& it) { interrupts_ += it.is_high ? 1 : 0; },
          [&](const event::Done&) { is_done_ = true; }, [](const auto&) {}},
      event);
}

std::string SocOperation::name_of(Number device, Number offset) const {
  return fmt::format("{}+{:#x}", devices_.at(device), offset);
}

std::string SocOperation::text_of(const event::Event& event, Number operation) const {
  return std::visit(
      event::Overload{
          [&](const event::Begin& it) {
            return fmt::format("begin operation {}, on {}", it.number, devices_.at(it.device));
          },
          [&](const event::Access& it) {
            const std::string width =
                it.bytes.size() == 4 ? "" : fmt::format(", {} bits", 8 * it.bytes.size());
            return fmt::format("{} {} = {}{}", it.writes ? "write" : "read ",
                               name_of(it.device, it.offset), hex_of(it.bytes), width);
          },
          [&](const event::CpuData& it) {
            return "the CPU has changed " + data_text(it.address, it.bytes);
          },
          [&](const event::DeviceData& it) {
            return devices_.at(it.device) + " has written " + data_text(it.address, it.bytes);
          },
          [&](const event::Line& it) {
            return fmt::format("the interrupt of {} {}", devices_.at(it.device),
                               it.is_high ? "rises" : "falls");
          },
          [&](const event::Traffic& it) {
            return fmt::format("{}.{} reads {} and writes {}, in {}", devices_.at(it.device),
                               it.master, counted(it.bytes_read, "byte"), it.bytes_written,
                               duration_text(it.duration));
          },
          [&](const event::Done& it) {
            return fmt::format("finish operation {} after {} cycles: digest {:016x}", operation,
                               it.cycles, it.data);
          },
          [](const auto&) { return std::string(); }},
      event);
}

std::optional<std::string> SocOperation::take_difference_in_inputs(SocOperation& right) {
  std::optional<std::string> difference = difference_of(inputs_, right.inputs_, "unchanged");
  inputs_.clear();
  right.inputs_.clear();
  return difference;
}

std::optional<std::string> SocOperation::difference_in_outputs(const SocOperation& right) const {
  if (auto difference = difference_of(outputs_, right.outputs_, "not written")) return difference;
  std::optional<std::string> on_the_way;
  for (const auto& [place, values] : reads_) {
    const auto other = right.reads_.find(place);
    if (other == right.reads_.end() || other->second == values) continue;
    const std::string name = name_of(place.first, place.second);
    if (values.back() != other->second.back()) {
      return fmt::format("{} last reads {} against {}", name, hex_of(values.back()),
                         hex_of(other->second.back()));
    }
    // From the end, since a poll's first answers depend on timing.
    const auto [one, two] =
        std::mismatch(values.rbegin(), values.rend(), other->second.rbegin(), other->second.rend());
    if (one != values.rend() && two != other->second.rend()) {
      on_the_way = fmt::format("{} reads {} against {}", name, hex_of(*one), hex_of(*two));
    } else if (!on_the_way) {
      on_the_way = fmt::format("{} reads {} against {}", name, counted(values.size(), "value"),
                               other->second.size());
    }
  }
  return on_the_way;
}

std::optional<std::string> SocOperation::difference_in_interrupts(const SocOperation& right) const {
  if (interrupts_ == right.interrupts_) return std::nullopt;
  return fmt::format("{} against {}", counted(interrupts_, "interrupt"), right.interrupts_);
}

}  // namespace presil::recording
