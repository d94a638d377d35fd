#include "traces/digests/digests_json.h"

#include <fmt/core.h>

#include <boost/json/value.hpp>

namespace presil {
namespace {

std::string members_of(const Mark& mark) {
  return fmt::format(R"("data":"{:016x}","cycles":{},"timing":"{:016x}","pins":"{:016x}")",
                     mark.data, mark.cycles, mark.timing, mark.pins);
}

std::uint64_t number(const boost::json::value& json, const char* key) {
  return json.at(key).to_number<std::uint64_t>();
}

std::uint64_t number_or(const boost::json::value& json, const char* key, std::uint64_t usual) {
  return json.as_object().contains(key) ? number(json, key) : usual;
}

Mark mark_from(const boost::json::value& json) {
  const auto hex = [&](const char* key) {
    return std::stoull(json.at(key).as_string().c_str(), nullptr, 16);
  };
  return {hex("data"), number(json, "cycles"), hex("timing"), hex("pins")};
}

}  // namespace

std::string to_json(const Digests& digests) {
  std::string text = fmt::format(R"({{"operations":{},{},"marks":[)", digests.operations,
                                 members_of(digests.whole));
  const auto comma = [&] { return text.ends_with('[') ? "" : ","; };
  for (const Mark& mark : digests.marks) text += fmt::format("{}{{{}}}", comma(), members_of(mark));
  text += R"(],"processes":[)";
  for (const Stretch& stretch : digests.processes) {
    text += fmt::format(R"({}{{"process":{},"first":{},"last":{})", comma(), stretch.process,
                        stretch.first, stretch.last);
    if (stretch.foreign != 0) text += fmt::format(R"(,"foreign":{})", stretch.foreign);
    text += '}';
  }
  text += ']';
  if (digests.boards > 1) text += fmt::format(R"(,"boards":{})", digests.boards);
  return text + '}';
}

Digests digests_from(const boost::json::value& json) {
  Digests digests{number(json, "operations"), mark_from(json)};
  for (const auto& mark : json.at("marks").as_array()) digests.marks.push_back(mark_from(mark));
  for (const auto& it : json.at("processes").as_array()) {
    digests.processes.push_back({number(it, "process"), number(it, "first"), number(it, "last"),
                                 number_or(it, "foreign", 0)});
  }
  digests.boards = number_or(json, "boards", 1);
  return digests;
}

}  // namespace presil
