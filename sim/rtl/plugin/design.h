// One instance of a design that `presil rtl build` made.
#pragma once

#include <atomic>
#include <string>

#include "sim/rtl/plugin/plugin.h"

namespace presil::rtl {

// Loads the library, which then stays loaded. Throws Error.
const Plugin& load_plugin(const std::string& path);

// Throws Error unless the design, from that file, was built for coverage.
void require_coverage(const Plugin& plugin, const std::string& path);

// The path of a design's library while this process is inside that design's code, and else null.
// A signal handler may call it, to tell whose crash it has caught.
const char* running_design();

// While it lives, running_design() gives that path.
class Running {
 public:
  explicit Running(const char* path) : outer_(path_.load(std::memory_order_relaxed)) {
    path_.store(path, std::memory_order_relaxed);
  }
  ~Running() { path_.store(outer_, std::memory_order_relaxed); }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

 private:
  friend const char* running_design();

  static inline std::atomic<const char*> path_ = nullptr;
  const char* outer_;
};

// Plugin describes the calls.
class Design {
 public:
  Design(const Plugin& plugin, std::uint64_t seed, std::uint64_t period_ps,
         bool starts_random = true);
  ~Design() { call(plugin_.destroy, self_); }
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;

  template <typename AnyPins>
  const char* cycle(AnyPins& pins) {
    return call(plugin_.cycle, self_, &pins);
  }
  const char* finish() { return call(plugin_.finish, self_); }
  void flush() { call(plugin_.flush); }
  // Writes this instance's file of counts there. Nothing happens without a folder.
  void save_coverage(const std::string& folder);
  void watch(WaveSink sink) { plugin_.watch(self_, sink); }
  void begin_waves(const std::string& scopes) { call(plugin_.begin_waves, self_, scopes.c_str()); }
  void trace(bool on) { plugin_.trace(self_, on); }

  // For each design but a vector unit.
  const char* edge(std::uint64_t& pins, std::uint64_t time_ps, bool samples) {
    return call(plugin_.own_ports->edge, self_, &pins, time_ps, samples);
  }
  void skip(std::uint64_t cycles) { plugin_.own_ports->skip(self_, cycles); }
  [[nodiscard]] bool shows_state() const { return plugin_.own_ports->save_state != nullptr; }
  void save_state(std::string& state);

 private:
  template <typename Result, typename... Parameters, typename... Arguments>
  Result call(Result (*function)(Parameters...), Arguments... arguments) const {
    const Running running(path_);
    return function(arguments...);
  }

  static inline int instances_ = 0;

  const Plugin& plugin_;
  const char* path_;
  void* self_;
  int instance_ = instances_++;
};

}  // namespace presil::rtl
