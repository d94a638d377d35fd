// Memory that processes share by its id: a System V segment. Unlike a memfd it takes no descriptor,
// and `ulimit -f` does not limit its size. The kernel frees it when the last process that has it
// attached ends or calls exec, so a kill leaves nothing behind. A forked child inherits it.
#pragma once

#include <cstddef>

namespace presil {

class SharedSegment {
 public:
  // The bytes are zero, and only the pages that are touched take memory. Throws Error.
  static SharedSegment create(std::size_t bytes);

  // Throws Error if the segment has gone, or was not made by create(). The kernel uses an id again
  // in the end, so check the contents where the id may be old.
  static SharedSegment attach(int id);

  SharedSegment(SharedSegment&& other) noexcept;
  SharedSegment& operator=(SharedSegment&& other) noexcept;
  ~SharedSegment();

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  // Maps it once more, in place of what is at that address. munmap undoes this. Throws Error.
  void map_at(void* address) const;

  // How many mappings of it there are, in all processes.
  [[nodiscard]] std::size_t mappings() const;

 private:
  SharedSegment(int id, void* data, std::size_t size) : id_(id), data_(data), size_(size) {}

  int id_;
  void* data_;
  std::size_t size_;
};

}  // namespace presil
