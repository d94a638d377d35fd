// What one launch or copy does to one buffer, for the checks between queues.
#pragma once

#include "sim/mlu/checks/deferred.h"

namespace presil::mlu {

struct BufferUse {
  const Object* object;  // null for host memory
  Mode mode;
  Deferred regions;
};

inline BufferUse use_of(const Object* object, Mode mode, const Region& region) {
  BufferUse use{object, mode};
  use.regions.add(region, {});
  return use;
}

// Joins neighbouring runs of bytes, and makes one strided region of equal runs at equal distances.
class Runs {
 public:
  void add(std::int64_t begin, std::int64_t end) {
    if (begin != end_) {
      end_run();
      begin_ = begin;
    }
    end_ = end;
  }

  Deferred take() {
    end_run();
    end_region();
    return std::move(regions_);
  }

 private:
  void end_run() {
    const std::int64_t bytes = end_ - begin_;
    if (bytes == 0) return;
    if (bytes == region_.bytes && region_.count == 1) region_.stride = begin_ - region_.begin;
    if (bytes == region_.bytes && begin_ == region_.start(region_.count)) {
      ++region_.count;
      return;
    }
    end_region();
    region_ = {begin_, bytes};
  }
  void end_region() {
    if (region_.bytes != 0) regions_.add(region_, {});
  }

  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  Region region_;
  Deferred regions_;
};

}  // namespace presil::mlu
