#include "sim/mlu/checks/checks.h"

#include "sim/mlu/checks/bounds.h"
#include "sim/mlu/checks/host_side.h"
#include "sim/mlu/checks/messages.h"

namespace presil::mlu {

Checks::Checks(Sink sink, Machine& machine)
    : sink_(std::move(sink)),
      machine_(machine),
      rules_(sink_, machine.chip()),
      unwritten_(sink_, machine.memory(), sites_, machine.chip().generation()),
      races_(sink_, machine.memory(), sites_) {}

void Checks::allocated(Object& object) {
  object.allocated = host_stack();
  unwritten_.reset(object, Unwritten::marks | unwritten_.blank(object));
  machine_.memory().hide(object);
}

void Checks::releasing(Object& object) {
  if (object.from_host) object.freed = host_stack();
  unwritten_.reset(object, 0);
}

void Checks::copied(const void* to, const void* from, std::size_t bytes) {
  const Region target{word(to), static_cast<std::int64_t>(bytes)};
  const Region source{word(from), target.bytes};
  if (machine_.memory().contains(target.begin)) return unwritten_.copy(nullptr, target, source);
  unwritten_.copy_to_host(source);
}

void Checks::begin(const Launch& launch, std::span<Variable* const> variables) {
  has_async_ = launch.kernel->has_async != 0;
  races_.begin(launch, machine_.chip());
  unwritten_.launch_begins();
  fresh_.clear();
  for (const Variable* variable : variables) {
    // The first copy is a memory core's.
    const Object& object = *machine_.memory().find(word(variable->copies[1]));
    const Shadow::Value marks =
        Unwritten::present | (is_watched(variable->space) ? Unwritten::watched : 0);
    if (variable->space != Space::gdram) {
      fresh_.emplace_back(variable,
                          marks | (variable->initial != nullptr ? 0 : unwritten_.blank(object)));
    } else if (unwritten_.shadow.is_unused(word(object.begin))) {
      unwritten_.reset(object, marks);
    }
  }
}

void Checks::end() {
  running = {};
  races_.end();
}

void Checks::task_begins(const Core& core) {
  parts_.task_begins(core);
  races_.task_begins(core);
  locals_.task_begins(core);
  for (const auto& [variable, state] : fresh_) {
    if (variable->space == Space::sram && core.own_copy != core.cluster_copy) continue;
    const Object& object = *machine_.memory().find(word(variable->copies[core.own_copy]));
    if (object.absent) {
      // As it is watched, each load comes to the core's notice.
      unwritten_.reset(object, Unwritten::marks | unwritten_.blank(object));
      continue;
    }
    unwritten_.reset(object, state);
    if ((state & Unwritten::watched) != 0) races_.forget(object);
  }
}

void Checks::turn_begins(const Core& core) {
  running = {this, &machine_.memory(), machine_.memory().begin(),
             core.has_read_junk() ? 0 : Memory::arena_bytes};
  races_.turn_begins();
}

[[gnu::always_inline]] inline const Object* Checks::check_operand(const Core& core,
                                                                  const Builtin& builtin,
                                                                  const Access& access) {
  if (access.region.bytes == 0) return nullptr;
  const Object* const object = check_bounds(sink_, core, access, &builtin);
  if (object == nullptr) return nullptr;
  if (object->space == Space::stack && !locals_.holds(core, access.region)) [[unlikely]] {
    locals_.report_stray(core, access, &builtin);
  }
  if (access.write && object->variable != nullptr) check_writable(core, access, &builtin, *object);
  rules_.operand(core, builtin, access, *object);
  if (!is_inside(*object, access.region)) return nullptr;
  parts_.operand(core, builtin, access);
  return is_watched(object->space) ? object : nullptr;
}

void Checks::probe(const Core& core, const Builtin& builtin, const Access& access) {
  if (access.region.bytes != 0) check_bounds(sink_, core, access, &builtin);
}

// A wrong direction may leave a copy to a memory core that has returned.
void Checks::skips(const Core& core, const Builtin& builtin, const Access& access) {
  const Object* const object = machine_.memory().find(access.region.begin);
  if (object != nullptr && object->live) rules_.operand(core, builtin, access, *object);
}

void Checks::operation(const Core& core, const Operation& operation) {
  const Builtin& builtin = operation.builtin;
  if (builtin.shape == Shape::declaration) return parts_.declare(core, operation);
  const std::span<const Access> accesses = operation.accesses;
  std::array<const Object*, Flow::max_accesses> watched{};
  bool any_watched = false;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    watched[i] = check_operand(core, builtin, accesses[i]);
    any_watched |= watched[i] != nullptr;
  }
  rules_.operation(core, operation);
  domains_.operation(core, operation);
  if (has_async_) races_.wait(core, operation);

  if (any_watched) {
    const Sites::Id site = sites_.here(core, &builtin);
    const Route route = Order::route_of(operation);
    const std::int64_t size = size_of(builtin.type);
    const Region value{word(&operation.call.b), size,
                       operation.call.n * (operation.call.segnum + 1), 0};
    const Region* const stored = builtin.shape == Shape::copy || builtin.shape == Shape::indexed
                                     ? &accesses[0].region
                                     : (builtin.shape == Shape::fill ? &value : nullptr);
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      if (watched[i] == nullptr) continue;
      const Access& access = accesses[i];
      const Mode mode = access.atomic ? Mode::atomic : (access.write ? Mode::write : Mode::read);
      const std::uint64_t key = std::uint64_t{site} << 5 | static_cast<unsigned>(route) << 2 |
                                static_cast<unsigned>(mode);
      races_.access({core, *watched[i], access.region, site, route, mode, key, stored, false});
    }
  }
  if (core.argument_origin != 0 && core.has_read_junk()) [[unlikely]] {
    report_unwritten_argument(core, builtin);
  }
  presil_mlu_core->result_origin = unwritten_.operation(core, operation);
}

void Checks::empty(const Core& core, const Builtin& builtin, const char* argument) {
  rules_.empty(core, builtin, argument);
}

void Checks::report_unwritten_argument(const Core& core, const Builtin& builtin) {
  unwritten_.decides(core, "an argument of " + builtin.name, core.argument_origin);
}

// A memory core skips most builtins, so it is at fault only once it comes to an operation.
bool Checks::unwritten_argument(const Core& core, const Builtin& builtin) {
  if (core.has_read_junk()) return false;
  report_unwritten_argument(core, builtin);
  return true;
}

void Checks::found(const Core& core, Finding finding) { report(sink_, core, std::move(finding)); }

void Checks::check_writable(const Core& core, const Access& access, const Builtin* builtin,
                            const Object& object) const {
  if (object.variable == nullptr || object.variable->is_read_only == 0) return;
  report(sink_, core,
         {.kind = Kind::wrong_space,
          .rule = "constant",
          .message = describe_access(access, builtin) + " in " + name_of(object) +
                     ", which is __mlu_const__",
          .fix = "kernels can only read it; declare it __mlu_device__"});
}

}  // namespace presil::mlu
