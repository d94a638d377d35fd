// Turns a crash inside a design's code, such as a $c call, into a final finding. Any other
// crash stays one, for `presil run` to report as presil's own.
#pragma once

#include <functional>

#include "sim/session/reporter.h"

namespace presil::fpga {

// There is one at a time. It works on the thread that makes it.
class DesignCrashReport {
 public:
  // `whereabouts` tells where the user's program was, and may be empty.
  DesignCrashReport(Reporter& reporter, std::function<RelatedLocation()> whereabouts);
  ~DesignCrashReport();
  DesignCrashReport(const DesignCrashReport&) = delete;
  DesignCrashReport& operator=(const DesignCrashReport&) = delete;

  [[noreturn]] void report(const char* design, const std::string& cause) const;
  // At SIGXCPU, which `presil run` sends to a board that does not stop.
  [[noreturn]] void say_where(const char* design) const;

 private:
  Reporter& reporter_;
  std::function<RelatedLocation()> whereabouts_;
};

}  // namespace presil::fpga
