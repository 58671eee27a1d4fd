// Kernels, copies, memsets and graphs, and the devices that ran them.
#include <set>
#include <unordered_set>

#include "collectors/model/cupti_kinds.h"
#include "collectors/nsys/tables.h"

namespace gapscope::nsys {
namespace {

struct GpuInfo {
  int64_t cuda_number = 0;
  std::string name;
  int64_t copy_engines = 0;
  int64_t memory = 0;
  int64_t multiprocessors = 0;
};

// Finds the physical GPU behind a process's CUDA device number.
class GpuDirectory {
 public:
  explicit GpuDirectory(Database& database) {
    database.for_each(
        "TARGET_INFO_GPU", {"id", "cuDevice", text_column("name"), "asyncEngines", "totalMemory", "smCount"},
        [&](Row row) {
          gpus_[row[0]] = {row.is_null(1) ? row[0] : row[1], std::string(row.text(2)), row[3], row[4], row[5]};
        });
    std::set<std::pair<int64_t, int64_t>> pairs;
    std::set<int64_t> numbers;
    std::set<int64_t> gpus;
    database.for_each("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, [&](Row row) {
      gpu_of_[{row[0], row[1]}] = row[2];
      pairs.emplace(row[1], row[2]);
      numbers.insert(row[1]);
      gpus.insert(row[2]);
    });
    numbers_agree_ = pairs.size() == numbers.size() && pairs.size() == gpus.size();
  }

  // Under CUDA_VISIBLE_DEVICES each process may call another GPU "0". Then nsys's own ids tell them apart.
  int64_t device_id(int64_t pid, int64_t number) const {
    const auto found = gpu_of_.find({pid, number});
    return numbers_agree_ || found == gpu_of_.end() ? number : found->second;
  }

  const GpuInfo* info(int64_t pid, int64_t number) const {
    if (const auto known = gpu_of_.find({pid, number}); known != gpu_of_.end() && gpus_.contains(known->second)) {
      return &gpus_.at(known->second);
    }
    // Windows lists other makers' adapters too, all as number 0, but without multiprocessors.
    const GpuInfo* best = nullptr;
    for (const auto& [id, gpu] : gpus_) {
      if (gpu.cuda_number == number && (best == nullptr || gpu.multiprocessors > best->multiprocessors)) best = &gpu;
    }
    return best;
  }

 private:
  std::map<int64_t, GpuInfo> gpus_;
  std::map<std::pair<int64_t, int64_t>, int64_t> gpu_of_;
  bool numbers_agree_ = true;
};

class WorkReader {
 public:
  // The columns of every table of work come first; a table's own columns start here.
  static constexpr size_t kOwn = 6;

  WorkReader(Database& database, TraceBuilder& builder) : database_(database), builder_(builder), gpus_(database) {}

  template <typename Describe>
  void read(const std::string& table, const std::vector<Column>& own_columns, Describe describe) {
    database_.require(table, {"start", "end", "deviceId"});
    std::vector<Column> columns = {"start", "end", "deviceId", "streamId", "correlationId", "globalPid"};
    columns.insert(columns.end(), own_columns.begin(), own_columns.end());
    database_.for_each(table, columns, [&](Row row) {
      const Place& place = place_of(pid_of(row[5]), row[2], row[3]);
      GpuWork work{{row[0], row[1]}};
      work.stream = place.stream;
      work.launch = static_cast<uint32_t>(row[4]);
      describe(row, work);
      row.append_to(builder_.device(place.device).work, work);
    });
  }

 private:
  struct Place {
    int64_t device;
    StreamId stream;
  };

  const Place& place_of(int64_t pid, int64_t number, int64_t stream) {
    const std::tuple key{pid, number, stream};
    if (last_place_ != nullptr && last_place_->first == key) return last_place_->second;
    const auto [entry, added] = places_.try_emplace(key);
    last_place_ = &*entry;
    if (added) {
      const int64_t id = gpus_.device_id(pid, number);
      entry->second = {id, builder_.stream_id(pid, id, stream)};
      if (const GpuInfo* gpu = gpus_.info(pid, number)) describe_device(builder_.device(id), *gpu);
    }
    return entry->second;
  }

  void describe_device(Device& device, const GpuInfo& gpu) {
    device.name = gpu.name;
    device.copy_engines = static_cast<int>(gpu.copy_engines);
    Facts& facts = builder_.trace().machine;
    facts.emplace("gpu_name", gpu.name);
    if (gpu.memory > 0) facts.emplace("gpu_memory_bytes", gpu.memory);
    if (gpu.multiprocessors > 0) facts.emplace("gpu_sm_count", gpu.multiprocessors);
    if (gpu.copy_engines > 0) facts.emplace("copy_engines", gpu.copy_engines);
  }

  Database& database_;
  TraceBuilder& builder_;
  GpuDirectory gpus_;
  std::map<std::tuple<int64_t, int64_t, int64_t>, Place> places_;
  const decltype(places_)::value_type* last_place_ = nullptr;
};

}  // namespace

void read_gpu_work(Database& database, Ids& ids, TraceBuilder& builder) {
  constexpr size_t kOwn = WorkReader::kOwn;
  WorkReader reader(database, builder);
  std::unordered_set<int64_t> variants;
  reader.read("CUPTI_ACTIVITY_KIND_KERNEL",
              {"shortName", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ", "demangledName"},
              [&](Row row, GpuWork& work) {
                work.name = ids.string(row[kOwn]);
                uint64_t threads = 1;
                for (size_t i = 1; i <= 6; ++i) threads *= static_cast<uint64_t>(row[kOwn + i]);
                work.size = threads;
                work.new_variant = variants.insert(row[kOwn + 7]).second;
              });
  const CopyDescriber describe_copy(builder.trace().strings);
  reader.read("CUPTI_ACTIVITY_KIND_MEMCPY", {"bytes", "copyKind", "srcKind", "dstKind"}, [&](Row row, GpuWork& work) {
    const auto pageable = [&](size_t column) { return !row.is_null(column) && row[column] == 0; };
    work.size = row[kOwn];
    work.pageable = pageable(kOwn + 2) || pageable(kOwn + 3);
    describe_copy(row[kOwn + 1], work);
  });
  reader.read("CUPTI_ACTIVITY_KIND_MEMSET", {"bytes"}, [name = builder.intern("memset")](Row row, GpuWork& work) {
    work.kind = WorkKind::kMemset;
    work.name = name;
    work.size = row[kOwn];
  });
  reader.read("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {"graphId"}, [&](Row row, GpuWork& work) {
    work.kind = WorkKind::kGraph;
    work.name = builder.intern("graph " + std::to_string(row[kOwn]));
  });
}

}  // namespace gapscope::nsys
