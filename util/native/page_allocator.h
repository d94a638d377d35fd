// Memory straight from the kernel, for a table that is used inside a signal handler, where the
// program may have been interrupted in malloc.
#pragma once

#include <sys/mman.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdio>
#include <cstdlib>

namespace presil {

inline void* allocate_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages != MAP_FAILED) return pages;
  std::perror("presil: cannot map memory");
  std::abort();
}

template <typename T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <typename Other>
  explicit PageAllocator(const PageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  void deallocate(T* items, std::size_t count) { munmap(items, count * sizeof(T)); }
  bool operator==(const PageAllocator&) const = default;
};

// It keeps its entries in one array, so it allocates only when that grows.
template <typename Key, typename Value>
using PageMap = boost::unordered_flat_map<Key, Value, boost::hash<Key>, std::equal_to<Key>,
                                          PageAllocator<std::pair<const Key, Value>>>;

}  // namespace presil
