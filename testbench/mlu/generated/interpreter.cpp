#include "testbench/mlu/generated/interpreter.h"

#include <algorithm>

namespace presil::test::generated {

Value Machine::fail(const std::string& kind) {
  faults.insert({kind, line});
  return doubtful;
}

Value Machine::arithmetic(const std::string& operation, Value a, Value b) {
  const bool divides = operation == "/" || operation == "%";
  const bool shifts = operation == "<<" || operation == ">>";
  if ((divides || shifts) && b.state == Value::doubtful) is_in_doubt = true;
  if (b.state == Value::written && ((divides && b.number == 0) || (shifts && b.number > 31))) {
    return fail("undefined");
  }
  if (a.state != Value::written || b.state != Value::written) {
    // These change no bit's state. Junk that meets junk may cancel.
    const bool keeps_junk = operation == "+" || operation == "-" || operation == "^";
    const bool is_one_written = a.state == Value::written || b.state == Value::written;
    const bool is_one_junk = a.state == Value::junk || b.state == Value::junk;
    return keeps_junk && is_one_written && is_one_junk ? Value{} : doubtful;
  }
  const std::uint32_t x = a.number;
  const std::uint32_t y = b.number;
  if (divides) return Value::of(operation == "/" ? x / y : x % y);
  if (shifts) return Value::of(operation == "<<" ? x << y : x >> y);
  const std::map<std::string, std::uint32_t> results{{"+", x + y}, {"-", x - y}, {"*", x * y},
                                                     {"&", x & y}, {"|", x | y}, {"^", x ^ y}};
  return Value::of(results.at(operation));
}

Value Machine::is_less(Value a, Value b) {
  if (a.state == Value::written && b.state == Value::written) {
    return Value::of(a.number < b.number ? 1 : 0);
  }
  const bool is_open = (a.state == Value::junk && b.state == Value::written && b.number != 0) ||
                       (b.state == Value::junk && a.state == Value::written && ~a.number != 0);
  if (is_open) return fail("uninitialized");
  is_in_doubt = true;
  return doubtful;
}

bool Machine::is_usable_index(const std::string& array, Value index) {
  if (index.state == Value::doubtful) {
    is_in_doubt = true;
  } else if (index.state == Value::junk) {
    fail("uninitialized");
  } else if (index.number >= arrays.at(array).size()) {
    // A wild one could land in another variable.
    is_in_doubt |= index.number > arrays.at(array).size() + 16;
    fail("out-of-bounds");
  } else {
    return true;
  }
  return false;
}

Value Machine::load(const std::string& array, Value index) {
  return is_usable_index(array, index) ? arrays.at(array)[index.number] : doubtful;
}

void Machine::store(const std::string& array, Value index, Value value) {
  if (is_usable_index(array, index)) {
    arrays.at(array)[index.number] = value;
  } else {
    std::ranges::fill(arrays.at(array), doubtful);
  }
}

void Machine::merge(const Machine& other) {
  for (auto& [name, values] : arrays) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] != other.arrays.at(name)[i]) values[i] = doubtful;
    }
  }
  is_in_doubt |= other.is_in_doubt || other.faults != faults;
}

void Machine::copy_to_host(const std::string& array) {
  const std::vector<Value>& values = arrays.at(array);
  const auto junk = std::ranges::count(values, Value::junk, &Value::state);
  // Junk from several places would be several findings.
  is_in_doubt |= junk > 1 || std::ranges::count(values, Value::doubtful, &Value::state) != 0;
  if (junk != 0) faults.insert({"uninitialized", 0});
}

}  // namespace presil::test::generated
