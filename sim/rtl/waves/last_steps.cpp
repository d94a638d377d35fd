#include "sim/rtl/waves/last_steps.h"

namespace presil::rtl {

void LastSteps::at(std::uint64_t time) {
  if (!steps_.empty() && steps_.back().time == time) return;
  Step next;
  if (steps_.size() == max_steps_) {
    next = std::move(steps_.front());
    steps_.pop_front();
    next.for_each([&](waves::Signal signal, std::string_view value) { earlier_[signal] = value; });
    next.changes.clear();
    next.values.clear();
  }
  next.time = time;
  steps_.push_back(std::move(next));
}

void LastSteps::set(waves::Signal signal, std::string_view value) {
  steps_.back().changes.emplace_back(signal, value.size());
  steps_.back().values += value;
}

std::uint64_t LastSteps::write_to(waves::Writer& writer) const {
  writer.at(steps_.front().time);
  for (waves::Signal signal = 0; signal < earlier_.size(); ++signal) {
    if (earlier_[signal]) writer.set(signal, *earlier_[signal]);
  }
  for (const Step& step : steps_) {
    writer.at(step.time);
    step.for_each([&](waves::Signal signal, std::string_view value) { writer.set(signal, value); });
  }
  return steps_.front().time;
}

}  // namespace presil::rtl
