// The few functions of the C++ library that compiled code refers to. None is ever reached.
#include <boost/throw_exception.hpp>
#include <cstdlib>

extern "C" [[gnu::visibility("hidden")]] void __cxa_pure_virtual() { std::abort(); }

namespace boost {
void throw_exception(const std::exception& /*error*/) { std::abort(); }
void throw_exception(const std::exception& /*error*/, const source_location& /*where*/) {
  std::abort();
}
}  // namespace boost
