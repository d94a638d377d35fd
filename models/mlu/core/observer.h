// What the cores tell whoever watches them. They know nothing about checks or reports.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "models/base/finding.h"
#include "models/mlu/timing/costs.h"

namespace presil::mlu {

class Core;
struct Launch;
struct Object;

struct Access {
  const char* operand;  // the parameter's name, or null for a plain load or store
  Region region;
  bool write;
  Space space = Space::nram;  // where a builtin needs it
  std::int64_t element = 0;   // its type's size, if it has one
  bool in_lines = false;      // the vector unit takes it by whole lines
  bool atomic = false;
  bool steers = false;  // its values decide what else is touched
};

// One builtin, before it takes effect. Strided regions are not expanded. Sources come first.
struct Operation {
  const Builtin& builtin;
  const Arguments& call;
  Stream stream;
  bool async;
  std::span<const Access> accesses;
};

// Follows checked launches. Whatever is called on a core may throw FinalFinding, which stops the
// launch. The machine adds the task and the stack, and reports it.
class Checker {
 public:
  // `variables` are those that the kernel can reach.
  virtual void begin(const Launch& launch, std::span<Variable* const> variables) = 0;
  virtual void end() = 0;
  virtual void task_begins(const Core& core) = 0;
  virtual void turn_begins(const Core& core) = 0;
  virtual void releasing(Object& object) = 0;

  virtual void operation(const Core& core, const Operation& operation) = 0;
  // The builtin must read this to know what else it will touch.
  virtual void probe(const Core& core, const Builtin& builtin, const Access& access) = 0;
  // This kind of core leaves the builtin to the other kind.
  virtual void skips(const Core& core, const Builtin& builtin, const Access& access) = 0;
  // The builtin has nothing to do, since that argument is 0.
  virtual void empty(const Core& core, const Builtin& builtin, const char* argument) = 0;
  // All have arrived at a barrier.
  virtual void barrier_released(std::span<Core* const> cores) = 0;
  // An address or a count that the builtin is given is not written. Returns whether that has
  // been reported.
  virtual bool unwritten_argument(const Core& core, const Builtin& builtin) = 0;
  // A fault that the core has found by itself, after which it goes on.
  virtual void found(const Core& core, Finding finding) = 0;

 protected:
  ~Checker() = default;
};

class Observer {
 public:
  // The launch cannot go on: a fault, a crash, a deadlock or a hang.
  virtual void stopped(const Finding& finding) = 0;

  // Comes regularly during a long launch, between the cores' turns.
  virtual void progress() = 0;

 protected:
  ~Observer() = default;
};

}  // namespace presil::mlu
