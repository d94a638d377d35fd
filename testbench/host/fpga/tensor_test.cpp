#include <cstring>

#include "memory/t_malloc.h"
#include "testbench/host/fpga/on_board.h"

namespace paddle_mobile::test {
namespace {

using Tensors = OnBoard;

TEST_F(Tensors, MemoryIsAlignedAndCopies) {
  for (const size_t size : {1, 63, 5000}) {
    const std::string text(size, 'x');
    void* memory = memory::Alloc(size);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % 64, 0);
    memory::Copy(memory, text.data(), size);
    EXPECT_EQ(std::memcmp(memory, text.data(), size), 0);
    memory::Free(memory);
  }
  memory::Free(nullptr);
}

TEST_F(Tensors, GrowOnlyWhenTheyMust) {
  LoDTensor tensor;
  EXPECT_THAT([&] { tensor.data<float>(); }, refuses("no data"));
  void* first = tensor.mutable_data<float>({2, 3, 4, 5});
  EXPECT_EQ(tensor.numel(), 120);
  EXPECT_EQ(tensor.capacity(), 480);
  EXPECT_EQ(tensor.mutable_data<half>({2, 3, 4, 10}), first);
  EXPECT_TRUE(tensor.type() == type_id<half>());
  EXPECT_THAT([&] { tensor.data<float>(); }, refuses("holds fp16, not fp32"));
  tensor.mutable_data<float>();
  EXPECT_EQ(tensor.capacity(), 960);
}

TEST_F(Tensors, ACopyKeepsTheBufferAlive) {
  LoDTensor copy;
  {
    LoDTensor tensor;
    tensor.mutable_data<float>({1, 1})[0] = 3;
    copy = tensor;
  }
  EXPECT_EQ(copy.data<float>()[0], 3);
}

TEST_F(Tensors, RefuseImpossibleShapes) {
  EXPECT_THAT([] { LoDTensor().Resize({1, -3}); }, refuses("-3"));
  EXPECT_THAT([] { LoDTensor().Resize({1 << 30, 1 << 30, 16, 1}); }, refuses("2^40"));
}

}  // namespace
}  // namespace paddle_mobile::test
