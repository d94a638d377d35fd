#include "sim/regress/result.h"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "sim/session/located.h"
#include "traces/digests/digests_json.h"
#include "util/os/files.h"
#include "util/os/json_text.h"

namespace presil::regress {
namespace {
namespace json = boost::json;

constexpr auto texts = std::to_array<std::pair<const char*, std::string Result::*>>(
    {{"id", &Result::id},
     {"cause", &Result::cause},
     {"message", &Result::message},
     {"output", &Result::output},
     {"folder", &Result::folder},
     {"waves", &Result::waves},
     {"waves_note", &Result::waves_note},
     {"drawing", &Result::drawing},
     {"caption", &Result::caption}});

std::string text(const json::value& object, const char* key) {
  return std::string(object.at(key).as_string());
}

Report::Finding finding_from(const json::value& finding) {
  Report::Finding read{text(finding, "kind"), text(finding, "message")};
  for (const json::value& frame : finding.at("stack").as_array()) {
    const std::filesystem::path file = text(frame, "file");
    const bool is_users = Frame{.file = file}.is_users();
    if (file.empty() || (!is_users && !read.source.empty())) continue;
    read.source = file.filename().string() + ":" + json::serialize(frame.at("line"));
    if (is_users) break;
  }
  return read;
}

}  // namespace

std::string to_line(const Result& result) {
  json::object line{
      {"fingerprint", result.fingerprint},       {"seconds", result.seconds},
      {"ran_clean", result.ran_clean},           {"has_used_engine", result.has_used_engine},
      {"definition", result.digests.definition}, {"digests", json::parse(to_json(result.digests))}};
  for (const auto& [key, member] : texts) line[key] = valid_utf8(result.*member);
  if (const std::optional<Printed>& printed = result.digests.printed) {
    line["printed"] = json::object{{"digest", printed->digest}, {"text", printed->text}};
  }
  json::object& coverage = line["coverage"].emplace_object();
  for (const auto& [bin, hits] : result.coverage) coverage[bin] = hits;
  return json::serialize(line) + "\n";
}

std::optional<Result> from_line(std::string_view line) try {
  const json::value stored = json::parse(line);
  Result result{.fingerprint = stored.at("fingerprint").to_number<std::uint64_t>(),
                .seconds = stored.at("seconds").to_number<double>(),
                .ran_clean = stored.at("ran_clean").as_bool(),
                .has_used_engine = stored.at("has_used_engine").as_bool(),
                .digests = digests_from(stored.at("digests"))};
  result.digests.definition = text(stored, "definition");
  if (const json::value* printed = stored.as_object().if_contains("printed")) {
    result.digests.printed = {printed->at("digest").to_number<std::uint64_t>(),
                              text(*printed, "text")};
  }
  for (const auto& [key, member] : texts) result.*member = text(stored, key);
  for (const auto& [bin, hits] : stored.at("coverage").as_object()) {
    result.coverage[bin] = hits.to_number<std::uint64_t>();
  }
  return result;
} catch (const std::exception&) {
  return std::nullopt;
}

std::optional<Report> read_report(const std::string& path) try {
  const json::value stored = json::parse(read_file(path));
  Report report{.board = text(stored, "board"),
                .has_used_engine = !stored.as_object().contains("ran_on_rtl"),
                .digests = digests_from(stored.at("digests"))};
  for (const json::value& finding : stored.at("findings").as_array()) {
    if (finding.at("severity") == "error") report.errors.push_back(finding_from(finding));
  }
  if (const json::value* bins = stored.as_object().if_contains("coverage")) {
    for (const json::value& bin : bins->as_array()) {
      report.coverage[text(bin, "name")] = bin.at("hits").to_number<std::uint64_t>();
    }
  }
  return report;
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace presil::regress
