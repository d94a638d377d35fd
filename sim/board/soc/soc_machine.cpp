// Hands each call on a node to its driver, and is the driver of /dev/mem itself.
#include "sim/board/soc/soc_machine.h"

#include <poll.h>

#include <cstring>
#include <set>

#include "sim/board/link/node_socket.h"
#include "sim/board/soc/udmabuf_driver.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::soc_board {
namespace {

class SocMachine final : public fpga::Machine, private fpga::KernelDriver {
 public:
  explicit SocMachine(fpga::Caller& caller)
      : caller_(caller),
        soc_(caller),
        nodes_(nodes_of(soc_.layout().board, caller.reporter().settings().soc.root_folder)) {}

  fpga::System& system() override { return soc_; }
  fpga::CpuAccesses& cpu() override { return cpu_; }
  fpga::KernelDriver& driver() override { return *this; }

  // Between the polls of one trap the program has made no system call, and has started nothing.
  void before_request() override {
    const link::Request& request = caller_.request();
    if (request.call != link::Call::load) soc_.on_other_work();
    if (request.call == link::Call::load && !request.program_has_run) return;
    soc_.memory().forget_clean_pages();
    take_stdio_writes();
  }
  bool sleep(std::uint64_t ns) override { return waits_.sleep(ns); }
  bool wait(std::uint64_t ns, bool has_only_nodes) override {
    return waits_.wait(ns, has_only_nodes);
  }

  void publish(link::Link& link) override {
    link.reply.device_busy = !soc_.is_settled();
    link.needs_time = link.reply.device_busy ? 1 : 0;
    soc_.platform().publish_counts();
    uio_.publish();
    udmabuf_.publish();
  }

  [[nodiscard]] std::uint64_t patience_ns() const override { return soc_.patience_ns(); }
  void on_silence() override { soc_.on_silence(); }

 private:
  using Kind = Node::Kind;

  [[nodiscard]] std::string path_of(const Node& node) const {
    const std::string path = fmt::format("{}/{}", node.link.folder.data(), node.link.name.data());
    return node.kind == Kind::attribute
               ? path.substr(caller_.reporter().settings().soc.root_folder.size())
               : path;
  }

  long open(std::uint16_t index) override {
    const Node& node = nodes_[index];
    soc_.log().call([&] { return "open  " + path_of(node); });
    if (node.kind == Kind::attribute || !caller_.request().file.readable) listen_for_stdio();
    if (node.kind == Kind::uio) return uio_.open(node.index);
    if (node.kind != Kind::absent) return 0;
    if (missed_.insert(index).second) {
      caller_.note(fmt::format("note: the program opens a {} that board {} does not have",
                               path_of(node), soc_.layout().board.name));
    }
    return -ENOENT;
  }

  Mappable map_physical(std::uint64_t length, std::uint64_t address) {
    const Range wanted = fpga::range_at(address, length).pages();
    Buffer* buffer = soc_.buffers().at(address);
    soc_.log().call(
        [&] { return fmt::format("mmap  {:#x} bytes of /dev/mem at {:#x}", length, address); });
    if (buffer != nullptr && wanted.end <= buffer->allocation().physical.end) {
      // Memory that is kept from the kernel is never cached.
      const bool is_cached =
          !caller_.request().file.is_synchronous && soc_.memory().is_kernels(*buffer);
      soc_.memory().on_map(*buffer, is_cached);
      return {.buffer = buffer,
              .offset = address - buffer->allocation().physical.begin,
              .is_uncached = !is_cached};
    }
    if (buffer == nullptr && bus_.has_device_within(wanted))
      return {.registers = &bus_, .offset = address};
    const std::string problem =
        buffer != nullptr ? "reaches past the end of " + buffer->allocation().name()
                          : fmt::format("is where board {} has nothing", soc_.layout().board.name);
    caller_.report(
        {.kind = presil::Kind::bad_address,
         .rule = "mmap",
         .message =
             fmt::format("this mmap of {:#x} bytes of /dev/mem at {:#x} {}; it fails with ENXIO",
                         length, address, problem),
         .fix = "give a [[device]] or a [[buffer]] of the board that `address` and `size`"});
    return {.error = ENXIO};
  }

  Mappable mmap(std::uint16_t index, std::uint64_t length, std::uint64_t offset) override {
    const Node& node = nodes_[index];
    if (node.kind == Kind::memory) return map_physical(length, offset);
    if (node.kind == Kind::uio) return uio_.mmap(node.index, length, offset);
    if (node.kind == Kind::buffer) return udmabuf_.mmap(node.index, length, offset);
    return {.error = ENODEV};
  }

  // Its time is taken afterwards, so that it hides no race with a short operation.
  long ioctl(std::uint16_t index, std::uint32_t request, std::uint64_t argument) override {
    const Node& node = nodes_[index];
    if (node.kind != Kind::buffer) return -ENOTTY;
    const long result =
        soc_.injector().fail_ioctl() ? -EIO : udmabuf_.ioctl(node.index, request, argument);
    soc_.pass_system_call();
    return result;
  }

  [[noreturn]] void refuse(const Node& node, std::string_view call) const {
    const bool is_attribute = node.kind == Kind::attribute;
    caller_.end_run({.kind = presil::Kind::unsupported,
                     .message = fmt::format("a {} of {}{} is not modelled", call, path_of(node),
                                            is_attribute ? " that is open for writing" : ""),
                     .fix = is_attribute ? "open it again, only for reading" : "map it with mmap"});
  }

  long read(std::uint16_t index, std::uint64_t address, std::uint64_t length) override {
    const Node& node = nodes_[index];
    if (node.kind != Kind::uio) refuse(node, "read");
    return uio_.read(node.index, address, length);
  }

  long write(std::uint16_t index, std::span<const std::byte> bytes) override {
    const Node& node = nodes_[index];
    if (node.kind == Kind::uio) return uio_.write(node.index, bytes, caller_.request().length);
    if (node.kind != Kind::attribute) refuse(node, "write");
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (text.empty()) return caller_.request().length == 0 ? 0 : -EFAULT;
    const long result = udmabuf_.set(node.index, node.attribute, text, caller_.origin());
    soc_.pass_system_call();
    return result < 0 ? result : std::ssize(bytes);
  }

  long poll(std::uint16_t index, std::uint32_t events) override {
    const Node& node = nodes_[index];
    return node.kind == Kind::uio ? uio_.poll(node.index, events) : events & (POLLIN | POLLOUT);
  }

  void listen_for_stdio() {
    if (socket_.get() >= 0) return;
    socket_ = Descriptor(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const link::BoardSocketName name{.run_pid = caller_.link().run_pid};
    if (bind(socket_.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0) {
      throw Error("cannot make a socket for the board's sysfs: {}", std::strerror(errno));
    }
  }

  // What stdio has written, past the client's hooks.
  void take_stdio_writes() {
    while (socket_.get() >= 0) {
      std::array<char, 128> text{};
      link::NodeSocketName sender;
      socklen_t length = sizeof sender;
      const ssize_t got = recvfrom(socket_.get(), text.data(), text.size(), 0,
                                   reinterpret_cast<sockaddr*>(&sender), &length);
      if (got < 0) return;
      if (length != sizeof sender || sender.file.node >= nodes_.size()) continue;
      const Node& node = nodes_[sender.file.node];
      const bool is_callers = caller_.request().file.serial == sender.file.serial;
      take_stdio_write(node, {text.data(), static_cast<std::size_t>(got)},
                       is_callers ? caller_.origin() : Origin());
    }
  }

  void take_stdio_write(const Node& node, std::string_view text, const Origin& origin) {
    if (node.kind == Kind::attribute) {
      udmabuf_.set(node.index, node.attribute, text, origin);
      return soc_.pass_system_call();
    }
    if (node.kind != Kind::uio) refuse(node, "write");
    if (const long result = uio_.write(node.index, std::as_bytes(std::span(text)), text.size());
        result < 0) {
      caller_.note(fmt::format("note: a write of {} bytes to {} fails: {}", text.size(),
                               path_of(node), std::strerror(static_cast<int>(-result))));
    }
  }

  fpga::Caller& caller_;
  Soc soc_;
  std::vector<Node> nodes_;
  fpga::CpuAccesses cpu_{soc_};
  Waits waits_{soc_};
  RegisterBus bus_{soc_, waits_};
  UioDriver uio_{soc_, cpu_, bus_, waits_};
  UdmabufDriver udmabuf_{soc_, cpu_};
  Descriptor socket_;
  std::set<std::uint16_t> missed_;
};

}  // namespace

std::unique_ptr<fpga::Machine> make_machine(fpga::Caller& caller) {
  return std::make_unique<SocMachine>(caller);
}

}  // namespace presil::soc_board
