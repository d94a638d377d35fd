// One instance of a design that `presil rtl build` made.
#pragma once

#include <string>

#include "sim/rtl/plugin/plugin.h"

namespace presil::rtl {

// Loads the library, which then stays loaded. Throws Error.
const Plugin& load_plugin(const std::string& path);

class Design {
 public:
  Design(const Plugin& plugin, std::uint64_t seed, std::uint64_t period_ps)
      : plugin_(plugin), self_(plugin.create(seed, period_ps)) {}
  ~Design() { plugin_.destroy(self_); }
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;

  template <typename PinsOfItsKind>
  const char* cycle(PinsOfItsKind& pins) {
    return plugin_.cycle(self_, &pins);
  }
  const char* finish() { return plugin_.finish(self_); }
  void flush() { plugin_.flush(); }
  // Writes this instance's file of counts there. Nothing happens without a folder.
  void save_coverage(const std::string& folder);
  void watch(WaveSink sink) { plugin_.watch(self_, sink); }
  void begin_waves(const std::string& scopes) { plugin_.begin_waves(self_, scopes.c_str()); }
  void trace(bool on) { plugin_.trace(self_, on); }

 private:
  const Plugin& plugin_;
  void* self_;
  static inline int instances_ = 0;
  int instance_ = instances_++;
};

}  // namespace presil::rtl
