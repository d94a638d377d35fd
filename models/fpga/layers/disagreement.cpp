#include "models/fpga/layers/disagreement.h"

#include <fmt/core.h>

namespace presil::fpga {
namespace {

// A driver may choose any width of block, and two of its fields tell which. Later versions of v1's
// driver take two rows at once. The usual tiling comes first.
std::vector<Tiling> possible_tilings(Interface interface, const Layer& layer, GivenBlocks given) {
  if (layer.kind != LayerKind::convolution) return {Tiling{}};
  const Tiling usual = usual_tiling(layer);
  const std::uint64_t windows_by_step = given.step / (layer.width.stride * layer.channels);
  std::vector<Tiling> tilings;
  for (const std::uint64_t windows : {usual.block_windows, given.windows, windows_by_step}) {
    if (windows < 1 || windows > max_layer_dimension) continue;
    tilings.push_back({.pass_rows = usual.pass_rows, .block_windows = windows});
    if (interface == Interface::v1) tilings.push_back({.pass_rows = 2, .block_windows = windows});
  }
  return tilings;
}

// The fields that are wrong, under the tiling that leaves the fewest.
std::vector<FieldValue> wrong_fields(Interface interface, const LayerCommand& command,
                                     GivenBlocks blocks, const FieldReader& fields) {
  std::optional<std::vector<FieldValue>> fewest;
  for (const Tiling tiling : possible_tilings(interface, command.layer, blocks)) {
    std::vector<FieldValue> wrong = fields_of(command, tiling);
    std::erase_if(wrong, [&](const FieldValue& it) { return fields[it.place] == it.value; });
    if (wrong.empty()) return {};
    if (!fewest || wrong.size() < fewest->size()) fewest = std::move(wrong);
  }
  return std::move(fewest).value_or(std::vector<FieldValue>{});
}

// v1 and v2 have the same registers, and differ in how they align rows.
std::string advice_on_board(Interface interface, LayerCommand command, GivenBlocks blocks,
                            const FieldReader& fields) {
  if (interface != Interface::v1 && interface != Interface::v2) return "";
  const Interface other = interface == Interface::v1 ? Interface::v2 : Interface::v1;
  command.layer.row_alignment = row_alignment_of(other);
  if (!wrong_fields(other, command, blocks, fields).empty()) return "";
  return fmt::format(
      "every field is right for board {}, which aligns rows to {} elements; check that --board "
      "matches the driver",
      other == Interface::v1 ? "v1" : "v2", row_alignment_of(other));
}

}  // namespace

void check_derived_fields(Interface interface, const LayerCommand& command, GivenBlocks blocks,
                          FieldReader& fields) {
  const std::vector<FieldValue> wrong = wrong_fields(interface, command, blocks, fields);
  if (wrong.empty()) return;
  std::string fix = advice_on_board(interface, command, blocks, fields);
  if (fix.empty() && wrong.size() > 1) {
    fix = fmt::format("{} fields disagree, so check the registers that give the shape too",
                      wrong.size());
  }
  const FieldValue& first = wrong.front();
  fields.expect(first.place, first.value, first.formula, std::move(fix));
}

}  // namespace presil::fpga
