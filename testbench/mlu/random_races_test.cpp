// Random programs, judged by the race check and by a graph of all their steps, searched in full.
#include <bitset>
#include <random>
#include <set>

#include "testbench/mlu/checked_machine.h"

namespace presil::test {
namespace {

using Word = std::int64_t;
enum Place { gdram, nram, sram };
enum Act { fill, load, store, atomic, copy, copy_async, sync, barrier };
enum Queue { in_order, io, move, none };

// Offsets lie around a page's end, so that every level of the shadow has its part.
struct Bytes {
  Place place;
  Word offset, size, stride, count;
};

struct Action {
  Act act;
  int core;  // counted across jobs; in a Union, each fifth is a memory core
  std::optional<Bytes> from, to;
  std::string name{};  // of a sync or a barrier
};

struct Program {
  int clusters;  // of a job; 0 for Block
  int jobs;
  std::vector<Action> actions;

  [[nodiscard]] int width() const { return clusters == 0 ? 1 : 5 * clusters; }
  [[nodiscard]] bool is_memory_core(int core) const { return clusters != 0 && core % 5 == 0; }
};

Program draw(std::mt19937& random) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  Program program{below(3), 1 + below(3)};
  const int cores = program.width() * program.jobs;
  const std::array actors{below(cores), below(cores), below(program.width())};
  for (int left = 2 + below(12); left != 0; --left) {
    const int core = actors.at(below(1 + below(3)));
    const auto act = static_cast<Act>(below(barrier + 1));
    const bool strided = act == copy || act == copy_async;
    const Word size =
        act == load || act == store ? 4 : (strided ? 1 + below(40) : 4 + 4 * below(20));
    const Word count = strided ? 1 + below(3) : 1;
    const auto bytes = [&](Place place) {
      return Bytes{place, 4032 + (strided ? below(128) : 4 * below(32)), size, size + below(30),
                   count};
    };
    const bool memory_core = program.is_memory_core(core);
    const auto any = static_cast<Place>(memory_core ? 2 * below(2) : below(3));
    if (act == barrier) {
      const std::array names{"__sync_cluster", "__sync_all", "__sync_all_ipu", "__sync_all_mpu"};
      const char* const name = names.at(below(4));
      for (int each = 0; each < cores; ++each) program.actions.push_back({act, each, {}, {}, name});
    } else if (act == sync) {
      const std::array names{"__sync", "__sync_io", "__sync_move", "__sync_compute"};
      program.actions.push_back({act, core, {}, {}, names.at(below(4))});
    } else if (strided) {
      Action action{act, core, bytes(memory_core ? sram : nram),
                    bytes(memory_core || below(2) == 0 ? gdram : sram)};
      if (below(2) == 0) std::swap(action.from, action.to);
      program.actions.push_back(action);
    } else if (act == load) {
      program.actions.push_back({act, core, bytes(any), {}});
    } else if (act == store || !memory_core) {
      program.actions.push_back(
          {act, core, {}, bytes(act == store ? any : (act == fill ? nram : gdram))});
    }
  }
  return program;
}

class Oracle {
 public:
  // A `trusting` one also has the order that is likely, but not promised.
  Oracle(const Program& program, bool trusting)
      : program_(program), all_(program.actions), trusting_(trusting) {
    after_.resize(all_.size());
    for (std::size_t i = 0; i < all_.size(); ++i) {
      for (std::size_t k = 0; k < all_.size(); ++k) after_[i][k] = leads_to(i, k);
    }
    for (std::size_t via = 0; via < all_.size(); ++via) {
      for (auto& reached : after_) {
        if (reached[via]) reached |= after_[via];
      }
    }
  }

  [[nodiscard]] std::set<Kind> races() const {
    std::set<Kind> kinds;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      for (std::size_t k = 0; k < all_.size(); ++k) {
        if (i == k || after_[i][k] || after_[k][i] || !conflict(all_[i], all_[k])) continue;
        if (all_[i].core != all_[k].core) {
          kinds.insert(Kind::core_race);
        } else if (i < k && !just_these_are_in_order(all_[i], all_[k])) {
          kinds.insert(Kind::stream_race);
        }
      }
    }
    return kinds;
  }

 private:
  static Queue stream_of(const Action& action) {
    return action.from->place == gdram || action.to->place == gdram ? io : move;
  }
  static bool blocks(const Action& action) { return action.act == copy || action.act == atomic; }
  static Queue queue_of(const Action& action) {
    if (action.act == sync || action.act == barrier || blocks(action)) return none;
    return action.act == copy_async ? stream_of(action) : in_order;
  }
  // An order that does not pass on to later work.
  [[nodiscard]] bool just_these_are_in_order(const Action& one, const Action& later) const {
    if (queue_of(one) == in_order) return blocks(later);
    return trusting_ && queue_of(one) == io && later.act == atomic;
  }
  [[nodiscard]] bool conflict(const Action& one, const Action& other) const {
    const auto touches = [&](const Action& writer, const Action& user) {
      return writer.to &&
             std::ranges::any_of(std::array{user.from, user.to}, [&](const auto& side) {
               return side && share(*writer.to, writer.core, *side, user.core);
             });
    };
    if (one.act == atomic && other.act == atomic) return false;
    return touches(one, other) || touches(other, one);
  }
  // Does a blocking action use the bytes of work in program order for which nothing has waited?
  [[nodiscard]] bool needs_unfinished_work(std::size_t k) const {
    for (std::size_t i = k; i-- != 0;) {
      const Action& earlier = all_[i];
      if (earlier.core != all_[k].core) continue;
      if (queue_of(earlier) == in_order && conflict(earlier, all_[k])) return true;
      if (waits_for_program(i)) return false;
    }
    return false;
  }
  [[nodiscard]] bool waits_for_program(std::size_t k) const {
    const Action& action = all_[k];
    return action.name == "__sync" || action.name == "__sync_compute" || takes_part(action) ||
           (blocks(action) && needs_unfinished_work(k));
  }
  [[nodiscard]] bool takes_part(const Action& action) const {
    if (action.act != barrier) return false;
    if (program_.clusters == 0) return true;
    return action.name !=
           (program_.is_memory_core(action.core) ? "__sync_all_ipu" : "__sync_all_mpu");
  }
  [[nodiscard]] bool holds_back_all(const Action& action) const {
    return action.act == sync || blocks(action) || takes_part(action);
  }

  [[nodiscard]] bool leads_to(std::size_t i, std::size_t k) const {
    const Action &one = all_[i], &other = all_[k];
    if (one.core != other.core) {
      const int group =
          one.name == "__sync_cluster" ? std::min(5, program_.width()) : program_.width();
      return takes_part(one) && takes_part(other) && i - one.core == k - other.core &&
             one.core / group == other.core / group;
    }
    if (i >= k) return false;
    const Queue queue = queue_of(one);
    if (holds_back_all(one) || (queue != none && queue == queue_of(other))) return true;
    if (other.name == "__sync" || takes_part(other)) return true;
    if (queue == none) return false;
    if (other.act == copy && (trusting_ || queue == stream_of(other))) return true;
    if (queue == in_order) return waits_for_program(k);
    return other.name == (queue == io ? "__sync_io" : "__sync_move");
  }

  [[nodiscard]] bool share(const Bytes& one, int core, const Bytes& other, int other_core) const {
    const int group = one.place == sram && program_.clusters != 0 ? 5 : 1;
    if (one.place != other.place || (one.place != gdram && core / group != other_core / group)) {
      return false;
    }
    const auto mask = [](const Bytes& bytes) {
      std::bitset<512> bits;
      for (Word i = 0; i < bytes.count * bytes.size; ++i) {
        bits.set(bytes.offset - 4032 + i / bytes.size * bytes.stride + i % bytes.size);
      }
      return bits;
    };
    return (mask(one) & mask(other)).any();
  }

  const Program& program_;
  const std::vector<Action>& all_;
  bool trusting_;
  std::vector<std::bitset<512>> after_;
};

void perform(const CheckedMachine& machine, Word buffer, const Action& action) {
  const std::array starts{buffer, machine.own_nram(), machine.own_sram()};
  const auto address = [&](const auto& bytes) { return starts.at(bytes->place) + bytes->offset; };
  const auto &from = action.from, &to = action.to;
  switch (action.act) {
    case fill:
      return CheckedMachine::call("__bang_write_zero", {address(to), to->size / 4});
    case load:
      presil_mlu_load4(mlu::as(address(from)), nullptr);
      return;
    case store:
      presil_mlu_store4(mlu::as(address(to)), nullptr, 1, 0, 0);
      return;
    case atomic:
      return CheckedMachine::call("__bang_atomic_add",
                                  {starts[nram], address(to), starts[nram], to->size / 4});
    case copy:
    case copy_async:
      return CheckedMachine::call(
          action.act == copy ? "__memcpy" : "__memcpy_async",
          {address(to), address(from), to->size, from->place * 5 + to->place, to->stride,
           from->stride, to->count - 1});
    default:
      return CheckedMachine::call(action.name);
  }
}

TEST(MluRandomRaces, AreFoundExactlyWhenAFullSearchFindsOne) {
  std::mt19937 random(7);
  const auto machine = std::make_unique<CheckedMachine>();
  const Word buffer = machine->allocate(8192);
  std::map<std::set<Kind>, int> seen;
  int only_warned = 0;
  for (int round = 0; round < 20000; ++round) {
    const Program program = draw(random);
    const int tasks = std::max(1, 4 * program.clusters);
    machine->launch(tasks * program.jobs, program.clusters, [&] {
      const auto& self = presil_mlu_core->identity;
      const int core = program.clusters == 0
                           ? self.task_id
                           : self.task_id / 4 * 5 + (self.core_id == 0x80 ? 0 : 1 + self.core_id);
      for (const Action& action : program.actions) {
        if (action.core == core) perform(*machine, buffer, action);
      }
    });
    std::set<Kind> found;
    for (const Finding& finding : machine->findings) found.insert(finding.kind);
    found.erase(Kind::uninitialized);
    const std::set<Kind> wanted = Oracle(program, false).races();
    ASSERT_EQ(found.empty(), wanted.empty()) << "round " << round;
    ASSERT_TRUE(std::ranges::includes(wanted, found)) << "round " << round;
    ++seen[wanted];

    if (wanted.contains(Kind::core_race)) continue;
    const bool has_error = std::ranges::any_of(machine->findings, [](const Finding& finding) {
      return finding.kind == Kind::stream_race && finding.severity == Severity::error;
    });
    ASSERT_EQ(has_error, !Oracle(program, true).races().empty()) << "round " << round;
    if (!has_error && !found.empty()) ++only_warned;
  }
  EXPECT_GT(only_warned, 10);
  EXPECT_EQ(seen.size(), 4);
  for (const auto& [kinds, count] : seen) EXPECT_GT(count, 50);
}

}  // namespace
}  // namespace presil::test
