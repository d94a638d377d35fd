// What a generated kernel does, worked out on the host with none of presil's code.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace presil::test::generated {

// `junk` is surely unwritten in every bit. A `doubtful` value may or may not be, or comes after a
// fault, so a kernel whose verdict would depend on one is not kept.
struct Value {
  enum State { written, junk, doubtful } state = junk;
  std::uint32_t number = 0;

  static Value of(std::uint32_t number) { return {written, number}; }
  bool operator==(const Value&) const = default;
};
inline constexpr Value doubtful{Value::doubtful};

struct Fault {
  std::string kind;
  std::uint64_t line = 0;  // 0 for one that the host's copy finds
  auto operator<=>(const Fault&) const = default;
};

struct Machine {
  std::map<std::string, std::vector<Value>> arrays;  // a scalar is an array of one
  std::set<Fault> faults;
  bool is_in_doubt = false;
  std::uint64_t line = 0;

  // Returns the value that the faulty operation leaves.
  Value fail(const std::string& kind);

  Value arithmetic(const std::string& operation, Value a, Value b);
  // Whether a < b. The result is not written if the branch may go either way.
  Value is_less(Value a, Value b);
  Value load(const std::string& array, Value index);
  void store(const std::string& array, Value index, Value value);
  // Takes in another way that the kernel may have gone.
  void merge(const Machine& other);
  // The host copies an array back.
  void copy_to_host(const std::string& array);

 private:
  bool is_usable_index(const std::string& array, Value index);
};

}  // namespace presil::test::generated
