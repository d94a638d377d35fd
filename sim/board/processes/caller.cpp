#include "sim/board/processes/caller.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/board/processes/damaged_link.h"

namespace presil::fpga {
namespace {

using link::Call;

// A process that asks for nothing else has not used the board.
bool is_about_its_life(Call call) {
  return call == Call::join || call == Call::fork || call == Call::adopt ||
         call == Call::define_stack || call == Call::exit || call == Call::collect;
}

std::string tag_for(const Thread& thread) {
  if (thread.process > 1 && thread.number > 1) {
    return fmt::format("[process {}, thread {}]", thread.process, thread.number);
  }
  if (thread.process > 1) return fmt::format("[process {}]", thread.process);
  return thread.number > 1 ? fmt::format("[thread {}]", thread.number) : "";
}

}  // namespace

Caller::Caller(link::Link& link, Reporter& reporter) : link_(link), reporter_(reporter) {
  reporter.locate_frames_with([this](std::uintptr_t frame) { return stacks_.locate(frame); });
}

void Caller::begin(const link::Request& request) {
  if (request.payload_bytes > link_.question_payload.size()) throw damaged_link();
  const bool is_same_thread =
      thread_ && request.process == request_.process && request.thread.number == thread_->number;
  request_ = request;
  process_ = request.call == Call::join ? nullptr : &processes_.at(request.process);
  if (!is_same_thread) {
    const bool is_named = process_ != nullptr && request.thread.number != 0 &&
                          (process_->number != 0 || !is_about_its_life(request.call));
    thread_ = is_named ? processes_.thread_of(*process_, request.thread) : nullptr;
  }
  origin_ = Origin(stacks_.at(request.stack), thread_);
  if (request.program_has_run) ++entries_;
  answer_bytes_ = 0;
}

void Caller::begin_alone() {
  request_ = {};
  process_ = nullptr;
  thread_ = nullptr;
  origin_ = {};
  ++entries_;
}

std::span<const std::byte> Caller::payload() const {
  return std::span(link_.question_payload).first(request_.payload_bytes);
}

std::span<std::byte> Caller::loaded_bytes() const {
  if (request_.length > page_bytes) throw damaged_link();
  return std::span(link_.answer_payload).first(request_.length);
}

AddressSpace& Caller::space() const { return process_->space; }

Finding Caller::signed_by_caller(Finding finding) const {
  if (finding.stack.empty()) {
    finding.stack = origin_.stack();
    finding.thread = origin_.thread();
  }
  return finding;
}

void Caller::report(Finding finding) {
  finding = signed_by_caller(std::move(finding));
  if (reporter_.report(finding) && finding.severity == Severity::error) has_new_error_ = true;
}

void Caller::end_run(Finding finding) const {
  throw FinalFinding(signed_by_caller(std::move(finding)));
}

void Caller::note(const std::string& text) const {
  const std::string tag = tag_for(origin_.thread());
  reporter_.say(Channel::note, tag.empty() ? text : text + " " + tag, origin_.stack());
}

void Caller::log(const std::string& time, const std::string& text) const {
  const std::string tag = tag_for(origin_.thread());
  reporter_.say(Channel::log, time + tag + (tag.empty() ? "" : " ") + text, origin_.stack());
}

void Caller::copy_out(std::uint64_t address, std::span<const std::byte> bytes) {
  const std::span free = std::span(link_.answer_payload).subspan(answer_bytes_);
  if (bytes.size() > free.size()) throw Error("a kernel driver's answer is too long for the link");
  std::ranges::copy(bytes, free.begin());
  space().add_action({.kind = link::Action::Kind::copy_out,
                      .address = address,
                      .length = bytes.size(),
                      .value = answer_bytes_});
  answer_bytes_ += bytes.size();
}

}  // namespace presil::fpga
