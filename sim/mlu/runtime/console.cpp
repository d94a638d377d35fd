#include "sim/mlu/runtime/console.h"

#include <fmt/core.h>

#include "host/printf/writer.h"
#include "models/mlu/core/entry.h"

namespace presil::mlu {
namespace {

using device_printf::ServiceBuffer;

Console* console = nullptr;

// What a record takes from the core's turn, in scalar steps.
constexpr std::int64_t record_steps = 64;

}  // namespace

Console::Console(Machine& machine, Reporter& reporter)
    : machine_(machine),
      reporter_(reporter),
      buffer_(machine.allocate(Space::gdram, ServiceBuffer::footprint(machine.chip().printf_bytes))
                  .begin,
              machine.chip().printf_bytes),
      reader_(
          stdout, [this](const char* address) { return readable(address); },
          [this](std::size_t offset, const std::string& problem) {
            std::fflush(stdout);
            reporter_.report(
                {.kind = Kind::protocol,
                 .rule = problem,
                 .message = fmt::format("the printf record at byte {} is malformed: {}", offset,
                                        problem)});
          }) {
  console = this;
}

void Console::print(const Core& core, const char* format, std::va_list arguments) {
  const std::string refusal = device_printf::write_record(buffer_, format, arguments);
  if (refusal.empty()) return;
  reporter_.report(
      {.kind = Kind::unsupported,
       .rule = "printf",
       .message = fmt::format("{}: nothing is printed, since {}", core.name(), refusal),
       .stack = core.stack()});
}

const std::byte* Console::claim(const Core& core, std::uint32_t bytes) {
  open_[&core] = {buffer_.records().size(), core.epoch()};
  return buffer_.claim(bytes);
}

void Console::flush() {
  std::erase_if(open_,
                [](const auto& open) { return open.first->epoch() >= open.second.epoch + 2; });
  std::size_t end = buffer_.records().size();
  for (const auto& [core, claim] : open_) end = std::min(end, claim.offset);
  print_up_to(end);
}

std::uint32_t Console::end_launch() {
  const std::uint32_t dropped = buffer_.dropped();
  flush_all();
  buffer_.clear();
  reader_.rewind();
  open_.clear();
  return dropped;
}

void Console::print_up_to(std::size_t end) {
  if (end == 0) return;
  reader_.read(buffer_.records().first(end));
  std::fflush(stdout);
}

std::size_t Console::readable(const char* address) const {
  Object* const object = machine_.memory().find(word(address));
  if (object == nullptr) return machine_.constant_bytes(word(address));
  machine_.memory().reveal(*object);
  return object->holds(word(address), 0) ? word(object->begin + object->bytes) - word(address) : 0;
}

}  // namespace presil::mlu

using namespace presil::mlu;

// What kernels call. The compiler sends printf, puts and putchar here.
extern "C" {

int presil_mlu_printf(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  enter([&](Core& core) {
    console->print(core, format, arguments);
    return core.budget -= record_steps;
  });
  va_end(arguments);
  return 0;
}

int presil_mlu_puts(const char* text) { return presil_mlu_printf("%s\n", text); }
int presil_mlu_putchar(int letter) { return presil_mlu_printf("%c", letter); }

const char* __printf_alloc_generic(unsigned bytes) {
  return enter([=](Core& core) {
    core.budget -= record_steps;
    return reinterpret_cast<const char*>(console->claim(core, bytes));
  });
}
}
