#include "sim/board/checks/layer_warnings.h"

#include "models/fpga/layers/command.h"

namespace presil::fpga {
namespace {

// No tensor has this pair: one of zeros has 0 and infinity.
bool is_unset(Scale scale) { return scale.step == 0 && scale.gain == 0; }

}  // namespace

void warn_about_layer(const Operation& operation, const Layer& layer, const Report& report) {
  const auto warn = [&](const char* rule, const std::string& problem, const char* fix) {
    report({.kind = Kind::bad_register,
            .severity = Severity::warning,
            .rule = rule,
            .message = fmt::format("{} {}", name_of(operation), problem),
            .fix = fix});
  };
  if (layer.kind == LayerKind::average_pooling && layer.factor == 0) {
    warn("zero factor", "averages with a factor of 0, so each result is 0",
         "give the reciprocal of the window's size");
  }
  if (layer.kind != LayerKind::convolution) return;
  if (is_unset(layer.image_scale)) {
    warn("zero image scale", "has 0 and 0 as its image's scale, so each result is only its bias",
         "pass on the pair that the operation which wrote the image left in SCALE_PARAMETER");
  }
  if (is_unset(layer.filter_scale)) {
    warn("zero filter scale", "has 0 and 0 as its filters' scale, so each result is only its bias",
         "give M/127 and 127/M, where M is the largest magnitude of a weight");
  }
  if (layer.groups == 1 && layer.filters > filter_capacity(layer)) {
    warn("filter capacity",
         fmt::format("has {} filters of {} elements, but the original driver gives one command at "
                     "most {} of them",
                     layer.filters, layer.depth(), filter_capacity(layer)),
         "split the layer, since a board's filter buffer may not hold more");
  }
}

}  // namespace presil::fpga
