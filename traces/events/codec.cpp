#include "traces/events/codec.h"

#include "util/codec/codec.h"

namespace presil::event {
namespace {

// Only texts are held against the buffer's size, since an event has few numbers.
class EventBuffer {
 public:
  explicit EventBuffer(char* begin) : end_(begin) {}

  [[nodiscard]] char* end() const { return end_; }

  void push_back(char byte) { *end_++ = byte; }

  void append(std::string_view text) {
    if (text.size() > text_bytes_left_) {
      throw Error("cannot record a text of {} bytes, such as a board file that long", text.size());
    }
    text_bytes_left_ -= text.size();
    end_ += text.copy(end_, text.size());
  }

 private:
  static constexpr std::size_t max_number_bytes = 1024;

  char* end_;
  std::size_t text_bytes_left_ = max_event_bytes - max_number_bytes;
};

}  // namespace

char* encode(const Event& event, char* out) {
  EventBuffer buffer(out);
  codec::encode(buffer, event);
  return buffer.end();
}

Event decode(std::string_view& bytes) { return codec::take<Event>(bytes, "an event"); }

}  // namespace presil::event
