// Finds functions and source lines with LLVM, which gets inlined frames right.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/session/located.h"
#include "util/os/files.h"

namespace presil {

class Symbolizer {
 public:
  Symbolizer() = default;
  ~Symbolizer() { stop(); }
  Symbolizer(const Symbolizer&) = delete;
  Symbolizer& operator=(const Symbolizer&) = delete;

  // Fills in each frame, adds inlined ones, and drops the C library's. A frame
  // that cannot be looked up keeps its module and offset.
  void resolve(std::vector<Frame>& stack);
  void resolve(LocatedFinding& finding);

  // Ends the process that does it, which starts when it is first needed.
  void stop();
  [[nodiscard]] pid_t process() const { return process_; }  // or 0

 private:
  std::string ask(const std::string& question);
  std::vector<Frame> look_up(const Frame& bare);

  Descriptor socket_;
  pid_t process_ = 0;
  bool has_failed_ = false;
  std::map<std::pair<std::string, std::uint64_t>, std::vector<Frame>> known_;
};

}  // namespace presil
