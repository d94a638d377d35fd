// From the caller's arguments to commands. The arguments give one image's shape and no more, so
// the buffers decide whether rows are padded and how many images there are.
#include "commands.h"

#include <algorithm>

#include "board.h"
#include "operands.h"

namespace paddle_mobile::fpga {
namespace {

constexpr size_t bypass_unit = 16;  // elements

void refuse_overlap(const Place& input, size_t input_bytes, const Place& output,
                    size_t output_bytes) {
  if (overlap(input, input_bytes, output, output_bytes) &&
      (input.address != output.address || input_bytes != output_bytes)) {
    fail("an input partly overlaps the output; they must be apart, or exactly the same");
  }
}

size_t bypass_length(const Layout& image, const Place& source, size_t source_capacity,
                     const Place& destination, size_t destination_capacity) {
  const size_t capacity = std::min(source_capacity, destination_capacity);
  const bool looks_padded =
      source.offset == 0 && source_capacity == image.padded() && capacity == source_capacity;
  if (has_rows_of(source, image) || looks_padded) {
    return image.padded() * images_in({source, destination}, image, capacity);
  }
  // The engine likes whole units, but what follows the image in a larger buffer is not ours.
  const size_t rounded = align(image.dense(), bypass_unit);
  return capacity >= rounded && destination_capacity == rounded ? rounded : image.dense();
}

}  // namespace

int PerformBypass(const BypassArgs& args) {
  check(args.output.activation);
  if (std::max<unsigned>(args.input_data_type, args.output_data_type) > DATA_TYPE_INT8) {
    fail("PerformBypass: a data type is not fp16, fp32 or int8");
  }
  const size_t in = element_bytes(args.input_data_type);
  const size_t out = element_bytes(args.output_data_type);
  const char* source_role = "the bypass's source";
  const char* destination_role = "the bypass's destination";
  BypassCommand command{args, require_place(args.image.address, 0, source_role),
                        require_place(args.output.address, 0, destination_role), 0};
  command.elements = bypass_length(one_image(args.image), command.source, command.source.bytes / in,
                                   command.destination, command.destination.bytes / out);
  require_place(args.image.address, command.elements * in, source_role);
  require_place(args.output.address, command.elements * out, destination_role);
  refuse_overlap(command.source, command.elements * in, command.destination,
                 command.elements * out);
  return run(command);
}

AddCommand plan_add(uint32_t const0, uint32_t const1, const ImageInputArgs& image0,
                    const ImageInputArgs& image1, const ImageOutputArgs& output) {
  check(output.activation);
  const Layout image = one_image(image0);
  // The int8 add covers the last row's padding too.
  const size_t size = board == Board::v2_int8 ? 1 : 2;
  const size_t spare = size == 1 || image.height == 0 ? 0 : row_pitch(image.row) - image.row;
  const size_t bytes = (image.padded() - spare) * size;
  AddCommand command{const0,
                     const1,
                     image0,
                     image1,
                     output,
                     require_place(image0.address, bytes, "the add's x, with padded rows"),
                     require_place(image1.address, bytes, "the add's y, with padded rows"),
                     require_place(output.address, bytes, "the add's output, with padded rows")};
  const size_t capacity = std::min({command.x.bytes, command.y.bytes, command.out.bytes}) / size;
  const size_t images = images_in({command.out, command.x, command.y}, image, capacity);
  command.image0.height *= images;
  command.image1.height *= images;
  const size_t extent = bytes + (images - 1) * image.padded() * size;
  refuse_overlap(command.x, extent, command.out, extent);
  refuse_overlap(command.y, extent, command.out, extent);
  return command;
}

void expand_EW_arg(EWAddArgs* args) {
  plan_add(args->const0, args->const1, args->image0, args->image1, args->output);
  // v2-int8 reads its arguments at each call.
  args->driver = {board != Board::v2_int8, args->const0,        args->const1, args->image0,
                  args->image1.address,    args->output.address};
}

int ComputeFpgaEWAdd(const EWAddArgs& args) {
  EWAddArgs used = args;
  if (args.driver.expanded) {
    used.const0 = args.driver.const0;
    used.const1 = args.driver.const1;
    used.image0 = args.driver.image0;
    used.image1.address = args.driver.image1_address;
    used.output.address = args.driver.output_address;
  }
  used.output.activation = activation_of(args);
  run(plan_add(used.const0, used.const1, used.image0, used.image1, used.output));
  return 0;
}

}  // namespace paddle_mobile::fpga
