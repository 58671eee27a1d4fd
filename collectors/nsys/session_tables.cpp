// The version, the clocks, the machine and nsys's own complaints. Only listed keys are read: the same tables hold the
// environment and the command line, which may hold secrets.
#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "collectors/nsys/tables.h"
#include "collectors/support/text.h"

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

struct Complaint {
  std::vector<const char*> patterns;
  std::string_view warning;
};

// The first that fits a message.
const Complaint kComplaints[] = {
    {{"*dropped: 0[!0-9]*", "*dropped: 0", "*OpenGL*", "*Vulkan*"}, ""},
    {{"*CPU profiling records*", "*throttled the collection*", "*Sampling buffer overflow*"},
     "nsys lost CPU samples or context switches (see its Diagnostics Summary), so some causes may be missed."},
    {{"*dropped*", "*were lost*", "*overflow*", "*might be missing*", "*detected incomplete*",
      "*GPU events were discarded*"},
     "nsys reports lost events (see its Diagnostics Summary); some gaps may not be real."},
    {{"Not all CUDA events*"},
     "nsys may have missed the last CUDA events, since the program had not ended when it stopped."},
};

void read_complaints(Database& database, Trace& trace) {
  std::set<std::string_view> warnings;
  database.for_each("DIAGNOSTIC_EVENT", {"severity", text_column("text")}, [&](Row row) {
    const std::string text(row.text(1));
    const auto* complaint = std::ranges::find_if(kComplaints, [&](const Complaint& one) {
      return std::ranges::any_of(one.patterns, [&](const char* pattern) { return matches(pattern, text); });
    });
    // Some losses of CUPTI's come as mere information.
    if (complaint != std::end(kComplaints) && (row[0] > 1 || holds(text, "CUPTI"))) warnings.insert(complaint->warning);
  });
  warnings.erase("");
  trace.warnings.insert(trace.warnings.end(), warnings.begin(), warnings.end());
}

// `nsys export --ts-normalize` counts all times from 1970.
void undo_shift_to_epoch(Database& database, Trace& trace) {
  for (const char* table : {"CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_RUNTIME", "OSRT_API"}) {
    const Ns first = database.first_value(table, "start");
    if (first < kForever / 2) continue;
    constexpr Ns kMonth = kSecond * 3600 * 24 * 30;
    const bool from_session = trace.epoch > first - kMonth && *trace.epoch - kMonth < first;
    trace.epoch = trace.origin = from_session ? *trace.epoch : first;
    return database.subtract_from({"start", "end", "startedAt", "endedAt", "timestamp"}, trace.origin);
  }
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
  undo_shift_to_epoch(database, trace);
  read_machine(database, trace.machine);
  read_sample_period(database, trace);
  read_complaints(database, trace);
}

}  // namespace gapscope::nsys
