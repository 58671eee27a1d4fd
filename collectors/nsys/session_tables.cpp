// The version, the clocks, the machine and nsys's own complaints. Only listed keys are read: the same tables hold the
// environment and the command line, which may hold secrets.
#include <fmt/core.h>

#include <cstdlib>

#include "collectors/nsys/tables.h"

namespace gapscope::nsys {
namespace {

template <typename Visit>
void for_each_setting(Database& database, const std::string& table, Visit visit) {
  database.for_each(table, {text_column("name"), text_column("value")},
                    [&](Row row) { visit(row.text(0), std::string(row.text(1))); });
}

void read_machine(Database& database, Facts& facts) {
  static const std::map<std::string_view, const char*> kTexts = {{"CpuDescription", "cpu_model"},
                                                                 {"CpuArchitecture", "cpu_architecture"},
                                                                 {"OsDescription", "os"},
                                                                 {"SoftwareReleaseVersion", "kernel"},
                                                                 {"NvDriverVersion", "driver_version"}};
  for_each_setting(database, "TARGET_INFO_SYSTEM_ENV", [&](std::string_view name, const std::string& value) {
    if (value.empty()) return;
    const int64_t number = std::atoll(value.c_str());
    if (const auto key = kTexts.find(name); key != kTexts.end()) facts[key->second] = value;
    if (name == "CpuCores") facts["cpu_count"] = number;
    if (name == "LinuxParanoidLevel") facts["perf_paranoid"] = number;
    if (name == "CudaDriverVersion") facts["cuda_version"] = fmt::format("{}.{}", number / 1000, number % 1000 / 10);
  });
}

void read_sample_period(Database& database, Trace& trace) {
  Ns period = 0;
  bool counts_cycles = true;
  for_each_setting(database, "META_DATA_CAPTURE", [&](std::string_view name, const std::string& value) {
    if (name.ends_with(":SAMPLING_PERIOD")) period = std::clamp<Ns>(std::atoll(value.c_str()), 0, kSecond);
    if (name.ends_with(":CPU_IP_TRIGGER_TYPE")) counts_cycles = value != "Software";
  });
  // A period in cycles is no time, so nothing may be concluded from how many samples there are.
  trace.sample_period = counts_cycles ? 0 : period;
}

void read_complaints(Database& database, Trace& trace) {
  bool lost = false;
  database.for_each("DIAGNOSTIC_EVENT", {"severity", text_column("text")}, [&](Row row) {
    const auto has = [&](std::string_view part) { return row.text(1).find(part) != std::string_view::npos; };
    lost = lost || (row[0] > 1 && (has("dropped") || has("were lost") || has("overflow")));
  });
  if (lost)
    trace.warnings.emplace_back("nsys reports lost events (see its Diagnostics Summary); some gaps may not be real.");
}

}  // namespace

void read_session(Database& database, Trace& trace) {
  trace.source = "Nsight Systems";
  for (const char* table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
    for_each_setting(database, table, [&](std::string_view name, const std::string& value) {
      if (name == "EXPORT_PRODUCT_VERSION") trace.source = "Nsight Systems " + value;
    });
  }
  trace.start = 0;
  database.for_each("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}, [&](Row row) { trace.epoch = row[0]; });
  read_machine(database, trace.machine);
  read_sample_period(database, trace);
  read_complaints(database, trace);
}

}  // namespace gapscope::nsys
