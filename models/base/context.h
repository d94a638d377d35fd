// A SystemC kernel of its own for each board, so that one process can make many.
#pragma once

#include <memory>

namespace sc_core {
class sc_simcontext;
}

namespace presil {

// Make the Context first, then the modules; destroy them in the other order. SystemC keeps its
// current kernel in a global, so call activate() before using or destroying a board's modules.
// Time resolution is 1 ps. Not thread-safe: callers hold one lock for all boards.
class Context {
 public:
  Context();
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  void activate();

 private:
  std::unique_ptr<sc_core::sc_simcontext> kernel_;
};

}  // namespace presil
