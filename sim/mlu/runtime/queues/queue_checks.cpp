#include "sim/mlu/runtime/queues/queue_checks.h"

#include "sim/mlu/checks/host_side.h"
#include "sim/mlu/runtime/queues/host_buffers.h"
#include "sim/mlu/runtime/queues/queue_races.h"

namespace presil::mlu {
namespace {

HostBuffers::Range range_of(const Region& region) {
  return {static_cast<std::uintptr_t>(region.low()), static_cast<std::uintptr_t>(region.high())};
}

// A copy that reaches an end of a pinned buffer has the unused bytes beyond that end too.
HostBuffers::Range with_padding(HostBuffers::Range bytes, const PinnedMemory::Buffer* buffer) {
  if (buffer == nullptr) return bytes;
  const auto begin = reinterpret_cast<std::uintptr_t>(buffer->begin);
  const auto pages = reinterpret_cast<std::uintptr_t>(buffer->pages.data());
  return {bytes.begin == begin ? pages : bytes.begin,
          bytes.end == begin + buffer->bytes ? pages + buffer->pages.size() : bytes.end};
}

}  // namespace

QueueChecks::QueueChecks(Reporter& reporter, const Memory& memory, const PinnedMemory& pinned)
    : memory_(memory),
      pinned_(pinned),
      races_(std::make_unique<QueueRaces>(
          [&reporter](const Finding& finding) { report(reporter, finding); })),
      host_buffers_(std::make_unique<HostBuffers>(reporter)) {}

QueueChecks::~QueueChecks() = default;

void QueueChecks::launched(const cnrt::Submission& submission, const char* kernel,
                           std::vector<BufferUse> uses) {
  races_->submit(std::make_shared<Work>(Work{submission.id, kernel, host_stack()}),
                 submission.after, std::move(uses));
}

void QueueChecks::copy(const cnrt::Submission& submission, const Region& to, const Region& from,
                       const std::function<void()>& move) {
  std::vector<BufferUse> uses;
  if (from.bytes != 0) uses.push_back(use_of(memory_.find(from.begin), Mode::read, from));
  uses.push_back(use_of(memory_.find(to.begin), Mode::write, to));
  const bool to_host = uses.back().object == nullptr;
  const bool uses_host = to_host || uses.front().object == nullptr;

  WorkPointer work;
  if (submission.host_waits) {
    assume_finished(races_->call(submission.function, submission.after, uses));
  } else {
    work = std::make_shared<Work>(Work{submission.id, submission.function, host_stack()});
    races_->submit(work, submission.after, std::move(uses));
  }
  if (!uses_host) return move();

  const HostBuffers::Range bytes = range_of(to_host ? to : from);
  host_buffers_->before_copy(bytes);
  move();
  if (work != nullptr) {
    host_buffers_->watch(work, bytes, with_padding(bytes, pinned_.find(bytes.begin)), to_host);
  }
  host_buffers_->after_copy(bytes);
}

void QueueChecks::rearrange(const cnrt::Submission& submission, const cnrt::Rearrangement& copy) {
  Runs reads;
  Runs writes;
  copy.for_each_run([&](std::byte* to, const std::byte* from) {
    reads.add(word(from), word(from + copy.run_bytes));
    writes.add(word(to), word(to + copy.run_bytes));
  });
  std::vector<BufferUse> uses;
  if (const Object* const source = memory_.find(word(copy.from))) {
    uses.push_back({source, Mode::read, reads.take()});
  }
  uses.push_back({memory_.find(word(copy.to)), Mode::write, writes.take()});
  launched(submission, submission.function, std::move(uses));
}

void QueueChecks::releasing(const Object& object) {
  if (object.from_host) {
    const Region bytes{word(object.begin), static_cast<std::int64_t>(object.bytes)};
    assume_finished(races_->release("cnrtFree", &object, bytes));
  }
  races_->forget(object);
}

void QueueChecks::releasing(const PinnedMemory::Buffer& buffer) {
  const Region bytes{word(buffer.begin), static_cast<std::int64_t>(buffer.bytes)};
  assume_finished(races_->release("cnrtFreeHost", nullptr, bytes));
}

void QueueChecks::destroying(cnrt::QueueId queue) { races_->destroy(queue); }

void QueueChecks::finish(cnrt::WorkId work) {
  host_buffers_->finish(work);
  assume_finished(races_->finish(work));
}

void QueueChecks::assume_finished(const cnrt::VectorClock& work) {
  for (const auto& [queue, number] : work.numbers()) finish({queue, cnrt::all_work});
}

void QueueChecks::call_begins() { host_buffers_->pause(); }

void QueueChecks::call_ends() {
  cnrt::VectorClock missing = host_buffers_->take_missing_waits();
  cnrt::VectorClock earlier;
  for (const auto& [queue, number] : missing.numbers()) earlier.add(races_->all_before_end(queue));
  missing.add(earlier);
  assume_finished(missing);
  host_buffers_->resume();
}

void QueueChecks::process_ends() { host_buffers_->drop_all(); }

}  // namespace presil::mlu
