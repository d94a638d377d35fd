// Finds uses of memory that nothing has written.
//
// Kernels routinely compute on padding, so builtins, copies and scalar code only carry such bytes
// along. They are reported when they decide a branch or an address, and when they reach the host.
#pragma once

#include <map>
#include <set>

#include "sim/mlu/checks/flow.h"
#include "sim/mlu/checks/sites.h"

namespace presil::mlu {

class Unwritten {
 public:
  using Value = Shadow::Value;
  using Address = Shadow::Address;

  // A byte outside every object has 0. Any other has `present`, `watched` if its accesses can race,
  // and above those bits the number of its origin, or 0 once it is written.
  static constexpr Value present = 1;
  static constexpr Value watched = 2;
  static constexpr Value marks = present | watched;
  static constexpr unsigned origin_shift = 2;

  Unwritten(const Sink& sink, Memory& memory, Sites& sites, Generation generation);

  // What a memory core reads where it has no NRAM or WRAM.
  static constexpr UnwrittenOrigin absent_origin = 3;

  // The origin's bits for bytes of this object that have never been written.
  Value blank(const Object& object);
  void reset(const Object& object, Value state);
  void launch_begins() { reported_.clear(); }

  // All accesses that have bytes are inside the arena, or of constants. Returns the origin of the
  // builtin's result, or 0 if that is written.
  UnwrittenOrigin operation(const Core& core, const Operation& operation);
  // Its value steers the core. With `any`, one unwritten byte is too many; else only all are.
  void use(const Core& core, const Access& access, const Builtin* builtin, bool any);
  // `subject` names what an unwritten value decides.
  void decides(const Core& core, std::string_view subject, UnwrittenOrigin origin,
               Severity severity = Severity::error);

  // Sets a byte of mask for each byte that scalar code loads. Returns their origin, or 0.
  UnwrittenOrigin load(const Core& core, const Region& region, std::uint8_t* mask);
  // Scalar code stores unwritten bits. With `repeats`, one byte of mask stands for all.
  void store(const Core& core, const Region& region, const std::uint8_t* mask, bool repeats,
             UnwrittenOrigin origin);
  void write(const Region& region);
  // A block copy by scalar code, or with no core by the host. `from` may be anywhere.
  void copy(const Core* core, const Region& to, const Region& from);
  void copy_to_host(const Region& region);

  Shadow shadow;  // others may only make its bytes written, or take them out of every object

 private:
  struct Root {
    std::string name;
    Stack allocated;
    Space space;
    auto operator<=>(const Root&) const = default;
  };
  struct Origin {
    const Root* root;
    Sites::Id first_read;      // 0 while the bytes are where they began
    Sites::Id stored;          // in GDRAM, or 0
    std::uint8_t mask = 0xff;  // the bits of each byte that are unwritten
    auto operator<=>(const Origin&) const = default;
  };

  // Loops use the same tiles again and again, so a range with no hole is remembered.
  struct Whole {
    std::int64_t begin = 0;
    std::int64_t bytes = 0;
    std::uint64_t era = 0;
  };
  [[gnu::always_inline]] bool has_holes(const Region& region) {
    if (region.bytes == 0) return false;
    Whole& whole = wholes_[region.begin * 0x9e3779b97f4a7c15 >> 54];
    const bool single = region.segments() == 1;
    if (single && whole.begin == region.begin && whole.bytes >= region.bytes && whole.era == era_) {
      return false;
    }
    if (!memory_.contains(region.begin)) return false;
    if (!single) return strided_has_holes(region);
    if (shadow.bits(region.begin, region.begin + region.bytes) > marks) return true;
    whole = {region.begin, region.bytes, era_};
    return false;
  }
  [[nodiscard]] bool strided_has_holes(const Region& region) const;
  void find_holes(const Region& region, Holes& holes);
  void write(const Region& region, const Holes& holes, Sites::Id site);
  void fill_holes(const Region& region, Value number);
  void to_bits(Holes& holes, std::int64_t bits);
  void from_bits(Holes& holes);
  bool is_written_mask(const Operation& operation);
  void count_as_flow_does(const Operation& operation);
  Value number_of(const Origin& origin);
  Value number_of(UnwrittenOrigin origin);
  Value with_mask(Value number, std::uint8_t mask);
  Value once_read(Value number, Sites::Id site);
  void explain(Finding& finding, Value number) const;
  bool is_new(Value number, Sites::Id site);

  const Sink& sink_;
  Memory& memory_;
  Sites& sites_;
  Generation generation_;
  std::array<Whole, 1024> wholes_;
  std::uint64_t era_ = 1;  // changes with each new hole
  Flow flow_;
  std::set<Root> roots_;
  std::vector<Origin> origins_{1};
  std::map<Origin, Value> numbers_;
  std::unordered_map<UnwrittenOrigin, Value> local_numbers_;
  // Where the bytes that one access read first were reported in this launch.
  std::map<std::pair<const Root*, Sites::Id>, Sites::Id> reported_;
};

}  // namespace presil::mlu
