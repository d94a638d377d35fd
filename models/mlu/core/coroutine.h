// A function that runs on a stack of its own, and takes turns with the code that resumes it.
#pragma once

#include <boost/context/fiber.hpp>
#include <memory>
#include <span>
#include <utility>

namespace presil::mlu {

// Destroying a suspended boost::context::fiber unwinds its stack, but kernels have no unwind
// tables. So the fiber is never destroyed; all that it owns lies in the stack that it was given.
class Coroutine {
 public:
  Coroutine() : other_side_() {}
  ~Coroutine() {}  // NOLINT(modernize-use-equals-default): that would be deleted, for the union
  Coroutine(const Coroutine&) = delete;
  Coroutine& operator=(const Coroutine&) = delete;

  // Abandons whatever ran before, without its destructors. From the next resume() on, `body` is
  // called again and again.
  template <typename Body>
  void start(std::span<std::byte> stack, Body body) {
    std::construct_at(&other_side_, std::allocator_arg, GivenStack{stack},
                      [this, body](Fiber&& resumer) -> Fiber {
                        other_side_ = std::move(resumer);
                        for (;;) body();
                      });
  }

  // From outside: runs the body until it suspends itself.
  void resume() { switch_sides(); }
  // From the body.
  void suspend() { switch_sides(); }

 private:
  using Fiber = boost::context::fiber;

  // A stack allocator, as Boost.Context defines that.
  struct GivenStack {
    [[nodiscard]] boost::context::stack_context allocate() const {
      boost::context::stack_context context;
      context.size = bytes.size();
      context.sp = bytes.data() + bytes.size();
      return context;
    }
    void deallocate(boost::context::stack_context& /*context*/) const {}

    std::span<std::byte> bytes;
  };

  void switch_sides() { other_side_ = std::move(other_side_).resume(); }

  union {
    Fiber other_side_;  // the body while it is suspended, and its resumer while it runs
  };
};

}  // namespace presil::mlu
