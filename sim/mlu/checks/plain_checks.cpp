// The checks of a plain access, in full.
#include "sim/mlu/checks/bounds.h"
#include "sim/mlu/checks/checks.h"

namespace presil::mlu {

bool Checks::plain(Core& core, const Plain& plain) {
  const Access& access = plain.access;
  const Object* const object = machine_.memory().find(access.region.begin);
  // Of what a memory core does with junk, only its stores to SRAM have an effect.
  const bool harms_others = access.write && object != nullptr && object->space == Space::sram;
  const bool is_judged = plain.role != PlainRole::machine_only &&
                         (object == nullptr || !object->absent) &&
                         (!core.has_read_junk() || harms_others);

  if (object != nullptr && object->space == Space::stack && !locals_.holds(core, access.region)) {
    if (is_judged) locals_.report_stray(core, access, nullptr);
    // va_arg reads what is no variable.
    return plain.role == PlainRole::machine_only && !access.write;
  }
  if (is_judged) judge(core, plain);
  const bool is_inside_object = object != nullptr && is_inside(*object, access.region);
  if (is_inside_object && plain.role != PlainRole::source_only) carry(core, plain);
  return true;
}

void Checks::judge(const Core& core, const Plain& plain) {
  const Access& access = plain.access;
  const Object* const object = check_bounds(sink_, core, access, nullptr);
  if (object == nullptr || !is_inside(*object, access.region)) return;
  if (access.write) check_writable(core, access, nullptr, *object);
  if (plain.use == PlainUse::library_load) unwritten_.use(core, access, nullptr, false);
  if (!is_watched(object->space)) return;

  const std::int64_t bytes = access.region.bytes;
  const Region stored = plain.use == PlainUse::fill ? Region{word(plain.data), 1, bytes, 0}
                                                    : Region{word(plain.data), bytes};
  const Mode mode = access.atomic ? Mode::atomic : (access.write ? Mode::write : Mode::read);
  races_.access({core, *object, access.region, sites_.here(core, nullptr), Route::program, mode,
                 plain.key, plain.data != nullptr ? &stored : nullptr, true});
}

// Moves the unwritten bits between memory and scalar code.
void Checks::carry(Core& core, const Plain& plain) {
  const Region& region = plain.access.region;
  if (plain.use == PlainUse::copy_to) {
    unwritten_.copy(&core, region, {word(plain.data), region.bytes});
  } else if (!plain.access.write || plain.use == PlainUse::update) {
    if (plain.unwritten == nullptr) return;
    core.result_origin = unwritten_.load(core, region, plain.unwritten);
  } else if (plain.unwritten != nullptr) {
    unwritten_.store(core, region, plain.unwritten, plain.use == PlainUse::fill, plain.origin);
  } else {
    unwritten_.write(region);
  }
}

}  // namespace presil::mlu
