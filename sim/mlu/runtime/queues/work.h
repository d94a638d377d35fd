// A launch, a copy or a fill, as the checks remember it until the host has waited for it.
#pragma once

#include <memory>
#include <string>

#include "host/mlu/cnrt/order.h"
#include "models/base/finding.h"

namespace presil::mlu {

inline std::string queue_name(cnrt::QueueId queue) {
  return queue == cnrt::default_queue_id ? "the default queue" : "queue " + std::to_string(queue);
}

struct Work {
  cnrt::WorkId id;
  std::string name;  // of the kernel, or of the cnrt function
  Stack submitted;

  [[nodiscard]] std::string description() const { return name + " on " + queue_name(id.queue); }
  [[nodiscard]] RelatedLocation location() const {
    return {name + " was submitted here", submitted};
  }
};
using WorkPointer = std::shared_ptr<const Work>;

}  // namespace presil::mlu
