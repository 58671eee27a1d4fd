#include <cmath>
#include <nlohmann/json.hpp>

#include "analyzers/probe/probe_report.h"
#include "collectors/support/error.h"
#include "collectors/support/small_file.h"

namespace gapscope {
namespace {

using Json = nlohmann::ordered_json;
using machine::Spread;
using machine::Unit;

constexpr int kProbeSchema = 1;
constexpr size_t kMaxProbeBytes = 1 << 20;
constexpr std::pair<const char*, double Spread::*> kSpreadFields[] = {
    {"median", &Spread::median}, {"min", &Spread::min}, {"p10", &Spread::p10},
    {"p90", &Spread::p90},       {"p99", &Spread::p99}, {"max", &Spread::max}};

machine::Facts facts_from(const Json& json) {
  machine::Facts facts;
  for (const auto& [key, value] : json.items()) {
    if (value.is_boolean()) facts[key] = value.get<bool>();
    if (value.is_number_integer()) facts[key] = value.get<int64_t>();
    if (value.is_number_float()) facts[key] = value.get<double>();
    if (value.is_string()) facts[key] = value.get<std::string>();
  }
  return facts;
}

machine::Probe probe_from(const Json& json) {
  machine::Probe probe{.facts = facts_from(json.at("machine"))};
  for (const auto& [key, value] : json.at("measurements").items()) {
    machine::Measurement measurement{key, value.at("what"),
                                     value.at("unit") == "ns" ? Unit::kNanoseconds : Unit::kBytesPerSecond};
    measurement.spread.samples = value.at("samples");
    for (const auto& [name, field] : kSpreadFields) measurement.spread.*field = value.at(name);
    probe.measurements.push_back(measurement);
  }
  for (const Json& skipped : json.at("skipped")) probe.skipped.push_back({skipped.at("what"), skipped.at("why")});
  return probe;
}

}  // namespace

void write_probe_json(std::ostream& out, const machine::Probe& probe) {
  Json json = {{"schema", kProbeSchema},
               {"kind", "probe"},
               {"machine", Json::object()},
               {"measurements", Json::object()},
               {"skipped", Json::array()}};
  for (const auto& fact : probe.facts) {
    std::visit([&](const auto& value) { json["machine"][fact.first] = value; }, fact.second);
  }
  for (const machine::Measurement& measurement : probe.measurements) {
    Json& entry = json["measurements"][measurement.key];
    entry = {{"what", measurement.what},
             {"unit", measurement.unit == Unit::kNanoseconds ? "ns" : "bytes/s"},
             {"samples", measurement.spread.samples}};
    for (const auto& [name, field] : kSpreadFields) entry[name] = std::llround(measurement.spread.*field);
  }
  for (const auto& [what, why] : probe.skipped) json["skipped"].push_back({{"what", what}, {"why", why}});
  out << json.dump(2, ' ', false, Json::error_handler_t::replace) << "\n";
}

machine::Probe read_probe(const std::filesystem::path& file) {
  const std::string advice = "; save one with 'gapscope probe --format json -o FILE'";
  const Json json = Json::parse(read_small_file(file, kMaxProbeBytes), nullptr, false);
  if (json.is_discarded()) throw FileError(file, "is not JSON, or is cut short, so it is not a probe" + advice);
  try {
    if (json.value("kind", "") != "probe") throw FileError(file, "is not a probe" + advice);
    if (json.at("schema") != kProbeSchema) throw FileError(file, "is a probe of another version of gapscope" + advice);
    return probe_from(json);
  } catch (const Json::exception&) {
    throw FileError(file, "is not a whole probe" + advice);
  }
}

}  // namespace gapscope
