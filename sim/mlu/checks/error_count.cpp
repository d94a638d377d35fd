#include "sim/mlu/checks/error_count.h"

#include <presil_findings.h>

#include <mutex>

namespace presil::mlu {
namespace {

struct Errors {
  std::mutex lock;
  std::uint64_t count = 0;
  std::string last;
};

Errors& errors() {
  static Errors& errors = *new Errors;  // outlives the program's static destructors
  return errors;
}

}  // namespace

void count_error(const Finding& finding) {
  const std::scoped_lock hold(errors().lock);
  ++errors().count;
  errors().last.assign(name_of(finding.kind)).append(": ").append(finding.message);
}

}  // namespace presil::mlu

using presil::mlu::errors;

uint64_t presil_mlu_error_count() {
  const std::scoped_lock hold(errors().lock);
  return errors().count;
}

const char* presil_mlu_last_error() {
  thread_local std::string copy;
  const std::scoped_lock hold(errors().lock);
  copy = errors().last;
  return copy.c_str();
}
