#include "framework/lod_tensor.h"

#include "board.h"
#include "layout.h"
#include "memory/t_malloc.h"

namespace paddle_mobile::framework {
namespace {

constexpr bool on_board = fpga::board != fpga::Board::none;
constexpr int64_t max_elements = int64_t{1} << 40;

const char* name_of(kTypeId_t type) {
  constexpr const char* names[] = {"no type", "int8", "fp16", "fp32"};
  return names[static_cast<int>(type)];
}

}  // namespace

int64_t LoDTensor::numel() const {
  int64_t count = 1;
  for (const int64_t dim : dims_) count *= dim;
  return count;
}

LoDTensor& LoDTensor::Resize(const DDim& dims) {
  int64_t count = 1;
  for (const int64_t dim : dims) {
    if (dim < 0) fpga::fail("a tensor cannot have a dimension of ", dim);
    if (dim > max_elements / count) fpga::fail("a tensor cannot have more than 2^40 elements");
    if (dim > 0) count *= dim;
  }
  if (dims != dims_) fpga_data_num = 0;
  dims_ = dims;
  return *this;
}

void LoDTensor::reserve(size_t bytes) {
  if (buffer_ && capacity_ >= bytes) return;
  void* buffer = memory::Alloc(bytes);
  if (buffer == nullptr) fpga::fail("cannot allocate ", bytes, " bytes for a tensor");
  buffer_.reset(buffer, memory::Free);
  capacity_ = bytes;
}

void* LoDTensor::init(kTypeId_t type) {
  reserve(SizeOfType(type));
  type_ = type;
  return buffer_.get();
}

void* LoDTensor::data(kTypeId_t type) const {
  if (!buffer_) fpga::fail("the tensor has no data; call mutable_data first");
  if (type != type_) fpga::fail("the tensor holds ", name_of(type_), ", not ", name_of(type));
  return buffer_.get();
}

void* LoDTensor::mutable_data(kTypeId_t type) {
  if constexpr (on_board) {
    if (capacity_ < fpga_data_num * SizeOfType(type)) fpga::format_output(this, type);
    fpga::forget_padding(buffer_.get());
  }
  reserve(numel() * SizeOfType(type));
  type_ = type;
  return buffer_.get();
}

void LoDTensor::reset_data_ptr(void* buffer) {
  if (buffer == buffer_.get()) return;
  if (buffer == nullptr) {
    buffer_.reset();
    capacity_ = 0;
    return;
  }
  size_t bytes = numel() * SizeOfType(type_);
  if constexpr (on_board) {
    const fpga::Place place = fpga::require_place(buffer, 0, "reset_data_ptr");
    if (place.offset != 0) fpga::fail("reset_data_ptr: a tensor can only adopt a whole buffer");
    bytes = place.bytes;
  }
  buffer_.reset(buffer, memory::Free);
  capacity_ = bytes;
}

}  // namespace paddle_mobile::framework
