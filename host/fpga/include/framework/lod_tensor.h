// A tensor. Its dimensions are listed N, C, H, W, but its memory is HWC.
#pragma once

#include <memory>
#include <vector>

#include "common/types.h"

namespace paddle_mobile {
namespace framework {

using DDim = std::vector<int64_t>;

inline DDim make_ddim(DDim dims) { return dims; }

// Copies share the buffer, which is freed with the last of them.
class LoDTensor {
 public:
  const DDim& dims() const { return dims_; }
  int64_t numel() const;
  kTypeId_t type() const { return type_; }
  size_t capacity() const { return capacity_; }  // of the buffer, in bytes

  // Allocates nothing.
  LoDTensor& Resize(const DDim& dims);

  // Sets the type, and makes sure of room for one element.
  void* init(kTypeId_t type);

  // Throws unless the tensor has a buffer and that type.
  void* data(kTypeId_t type) const;
  template <typename T>
  T* data() const {
    return static_cast<T*>(data(type_id<T>()));
  }

  // Sets the type, and makes sure of room for all elements, and for the row padding of a tensor
  // that was formatted as an output. A new buffer's content is undefined.
  void* mutable_data(kTypeId_t type);
  template <typename T>
  T* mutable_data() {
    return static_cast<T*>(mutable_data(type_id<T>()));
  }
  template <typename T>
  T* mutable_data(const DDim& dims) {
    return Resize(dims).template mutable_data<T>();
  }

  // Adopts a buffer from memory::Alloc, or none if it is null, and frees the old one.
  void reset_data_ptr(void* buffer);
  void set_type(kTypeId_t type) { type_ = type; }

  float scale[2] = {0, 0};
  void* external_data = nullptr;  // if set, the feed kernel reads it in place of the buffer
  size_t fpga_data_num = 0;       // elements with row padding, once formatted as an output

 private:
  void reserve(size_t bytes);

  DDim dims_;
  kTypeId_t type_ = kTypeId_t::none;
  std::shared_ptr<void> buffer_;
  size_t capacity_ = 0;
};

using Tensor = LoDTensor;

}  // namespace framework
}  // namespace paddle_mobile
