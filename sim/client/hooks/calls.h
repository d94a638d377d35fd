// What the hooks do around a call, for the C library's function and for syscall() alike. `real`
// makes the call as it would be without presil. Each returns as the C library does.
#pragma once

#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace presil::client {

// A reference to a lambda, which must outlive it. It allocates nothing.
template <typename... Arguments>
class Real {
 public:
  template <typename Function>
  Real(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function), call_([](const void* it, Arguments... arguments) -> long {
          return (long)(*static_cast<const Function*>(it))(arguments...);
        }) {}

  long operator()(Arguments... arguments) const { return call_(function_, arguments...); }

 private:
  const void* function_;
  long (*call_)(const void*, Arguments...);
};

struct NodeWait;

// ---- open.cpp. `real` gets the path to open.
long open_path(int folder, const char* path, int flags, Real<const char*> real);

// ---- status.cpp. `real` gets the path to look at, which may stand in for a node.
// `status` is where `real` puts its result, if that is a struct stat.
long look_at_path(int folder, const char* path, int flags, Real<const char*> real,
                  struct stat* status = nullptr);
long look_at_descriptor(int fd, struct stat* status, Real<> real);
long seek(int fd, Real<> real);

// ---- memory.cpp
long map(void* address, std::size_t length, int protection, int flags, int fd, off_t offset,
         Real<> real);
long unmap(void* address, std::size_t length, Real<> real);
long protect(void* address, std::size_t length, int protection, Real<> real);
long advise(void* address, std::size_t length, Real<> real);
long remap(void* address, std::size_t length, Real<> real);

// ---- io.cpp. `real` returns how many bytes it has moved. `fd` may be -1.
enum class Direction { input, output };
long transfer(int fd, Direction direction, const void* address, std::size_t length, Real<> real);
long transfer(int fd, Direction direction, const iovec* parts, long count, Real<> real);
long transfer(int fd, Direction direction, const msghdr* message, Real<> real);
long control(int fd, unsigned long request, void* argument, Real<> real);

// ---- poll.cpp and epoll.cpp
long poll_descriptors(pollfd* descriptors, nfds_t count, NodeWait wait, Real<> real);
long select_descriptors(int count, fd_set* in, fd_set* out, fd_set* errors, NodeWait& wait,
                        Real<> real);
long watch_descriptor(int epoll, int operation, int fd, epoll_event* event,
                      Real<epoll_event*> real);
long await_events(int epoll, epoll_event* events, int capacity, NodeWait wait, Real<> real);

// ---- sleep.cpp. True if the sleep was simulated, and need not be slept.
bool is_simulated(std::uint64_t ns);
bool is_simulated(const timespec* time, const timespec& from = {});

}  // namespace presil::client
