#include <cstring>
#include <dnnl.hpp>

#include "testbench/bench/layers/baselines.h"

namespace presil::bench {
namespace {

using dnnl::memory;
using Type = memory::data_type;
using Format = memory::format_tag;
using Arguments = std::unordered_map<int, memory>;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

// These bytes are an ordinary number in each type.
memory filled(const memory::desc& description) {
  memory made(description, engine());
  std::memset(made.get_data_handle(), 0x3D, description.get_size());
  return made;
}

std::function<void()> runner(const dnnl::primitive& primitive, const Arguments& arguments) {
  return [primitive, arguments, stream = dnnl::stream(engine())]() mutable {
    primitive.execute(stream, arguments);
    stream.wait();
  };
}

std::function<void()> convolution(const LayerShape& it, const memory::desc& image,
                                  const memory::desc& output) {
  const bool is_depthwise = it.kind == Kind::depthwise;
  const std::int64_t groups = is_depthwise ? it.channels : it.groups;
  memory::dims filters{it.filters / groups, it.channels / groups, it.window, it.window};
  if (groups != 1) filters.insert(filters.begin(), groups);
  const memory::desc bias({it.filters}, Type::f32, Format::x);
  dnnl::primitive_attr attributes;
  if (!is_depthwise) attributes.set_output_scales(2, std::vector<float>(it.filters, 1e-4F));
  dnnl::post_ops relu;
  relu.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
  attributes.set_post_ops(relu);
  const dnnl::convolution_forward::primitive_desc chosen(
      {dnnl::prop_kind::forward_inference,
       dnnl::algorithm::convolution_direct,
       image,
       {filters, is_depthwise ? Type::f32 : Type::s8, Format::any},
       bias,
       output,
       {it.stride, it.stride},
       {it.padding, it.padding},
       {it.padding, it.padding}},
      attributes, engine());
  return runner(dnnl::convolution_forward(chosen),
                {{DNNL_ARG_SRC, filled(image)},
                 {DNNL_ARG_WEIGHTS, filled(chosen.weights_desc())},
                 {DNNL_ARG_BIAS, filled(bias)},
                 {DNNL_ARG_DST, filled(output)}});
}

std::function<void()> pooling(const LayerShape& it, const memory::desc& image,
                              const memory::desc& output) {
  const dnnl::algorithm algorithm = it.kind == Kind::max_pooling
                                        ? dnnl::algorithm::pooling_max
                                        : dnnl::algorithm::pooling_avg_include_padding;
  const dnnl::pooling_forward::primitive_desc chosen({dnnl::prop_kind::forward_inference,
                                                      algorithm,
                                                      image,
                                                      output,
                                                      {it.stride, it.stride},
                                                      {it.window, it.window},
                                                      {it.padding, it.padding},
                                                      {it.padding, it.padding}},
                                                     engine());
  return runner(dnnl::pooling_forward(chosen),
                {{DNNL_ARG_SRC, filled(image)}, {DNNL_ARG_DST, filled(output)}});
}

}  // namespace

std::function<void()> onednn_layer(const LayerShape& shape, bool is_int8) {
  Type type = is_int8 ? Type::s8 : Type::f32;
  if (shape.kind == Kind::convolution) type = Type::u8;
  const memory::desc image({1, shape.channels, shape.size, shape.size}, type, Format::nhwc);
  const memory::desc output({1, shape.filters, shape.output_size(), shape.output_size()}, type,
                            Format::nhwc);
  const bool has_filters = shape.kind == Kind::convolution || shape.kind == Kind::depthwise;
  return has_filters ? convolution(shape, image, output) : pooling(shape, image, output);
}

}  // namespace presil::bench
