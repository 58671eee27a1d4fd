#include <cmath>

#include "analyzers/render/json/fields.h"
#include "analyzers/render/json/survey_json.h"
#include "collectors/support/error.h"
#include "collectors/support/small_file.h"

namespace gapscope {
namespace {

using Json = json::Value;
using machine::Spread;
using machine::Unit;

constexpr int kProbeSchema = 1;
constexpr size_t kMaxProbeBytes = 1 << 20;
constexpr std::pair<const char*, double Spread::*> kSpreadFields[] = {
    {"median", &Spread::median}, {"min", &Spread::min}, {"p10", &Spread::p10},
    {"p90", &Spread::p90},       {"p99", &Spread::p99}, {"max", &Spread::max}};

machine::Survey survey_from(const Json& document) {
  machine::Survey survey;
  json::decode(document.at("machine"), survey.facts);
  for (const auto& [key, value] : document.at("measurements").items()) {
    machine::Measurement measurement{key, value.at("what"),
                                     value.at("unit") == "ns" ? Unit::kNanoseconds : Unit::kBytesPerSecond};
    measurement.spread.samples = value.at("samples");
    for (const auto& [name, field] : kSpreadFields) measurement.spread.*field = value.at(name);
    survey.measurements.push_back(measurement);
  }
  for (const Json& skipped : document.at("skipped")) survey.skipped.push_back({skipped.at("what"), skipped.at("why")});
  return survey;
}

}  // namespace

void write_survey_json(std::ostream& out, const machine::Survey& survey) {
  Json document = {{"schema", kProbeSchema},
                   {"kind", "probe"},
                   {"machine", json::encode(survey.facts)},
                   {"measurements", Json::object()},
                   {"skipped", Json::array()}};
  for (const machine::Measurement& measurement : survey.measurements) {
    Json& entry = document["measurements"][measurement.key];
    entry = {{"what", measurement.what},
             {"unit", measurement.unit == Unit::kNanoseconds ? "ns" : "bytes/s"},
             {"samples", measurement.spread.samples}};
    for (const auto& [name, field] : kSpreadFields) entry[name] = std::llround(measurement.spread.*field);
  }
  for (const auto& [what, why] : survey.skipped) document["skipped"].push_back({{"what", what}, {"why", why}});
  out << json::text_of(document, 2) << "\n";
}

machine::Survey read_survey(const std::filesystem::path& file) {
  const std::string advice = "; save one with 'gapscope probe --format json -o FILE'";
  const Json document = Json::parse(read_small_file(file, kMaxProbeBytes), nullptr, false);
  if (document.is_discarded()) throw FileError(file, "is not JSON, or is cut short, so it is not a probe" + advice);
  try {
    if (document.value("kind", "") != "probe") throw FileError(file, "is not a probe" + advice);
    if (document.at("schema") != kProbeSchema)
      throw FileError(file, "is a probe of another version of gapscope" + advice);
    return survey_from(document);
  } catch (const Json::exception&) {
    throw FileError(file, "is not a whole probe" + advice);
  }
}

}  // namespace gapscope
