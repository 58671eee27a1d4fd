#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <future>
#include <optional>
#include <system_error>

#include "probes/machine/kernel_files.h"
#include "probes/machine/placement.h"
#include "probes/machine/survey.h"

namespace gapscope::machine {
namespace {

// Source and target together are more than one core's share of any cache.
constexpr size_t kCopyBytes = size_t{128} << 20;

// Memory for a copy's source and target, on the given node if there is one.
class NodeMemory {
 public:
  explicit NodeMemory(std::optional<int> node)
      : data_(mmap(nullptr, 2 * kCopyBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (data_ == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "no memory");
    if (node && !bind_to(*node)) {
      const int error = errno;
      munmap(data_, 2 * kCopyBytes);
      throw std::system_error(error, std::generic_category(), "cannot place memory on node " + std::to_string(*node));
    }
    std::memset(data_, 1, 2 * kCopyBytes);
  }
  NodeMemory(const NodeMemory&) = delete;
  NodeMemory& operator=(const NodeMemory&) = delete;
  ~NodeMemory() { munmap(data_, 2 * kCopyBytes); }

  double copy_rate() const {
    return kCopyBytes * 1e9 / time_ns([&] { std::memcpy(static_cast<char*>(data_) + kCopyBytes, data_, kCopyBytes); });
  }

 private:
  bool bind_to(int node) const {
    constexpr size_t kBits = sizeof(unsigned long) * CHAR_BIT;
    std::vector<unsigned long> mask(node / kBits + 2);
    mask[node / kBits] = 1UL << (node % kBits);
    return syscall(SYS_mbind, data_, 2 * kCopyBytes, MPOL_BIND, mask.data(), mask.size() * kBits, 0) == 0;
  }

  void* data_;
};

void add_copy_rate(Survey& survey, int64_t budget_ns, const std::string& place, std::optional<int> node) {
  try {
    const NodeMemory memory(node);
    survey.measurements.push_back({"memory_" + place + "_bytes_per_s", "memcpy in " + place + " memory, one thread",
                                   Unit::kBytesPerSecond, sample_for(budget_ns, [&] { return memory.copy_rate(); })});
  } catch (const std::system_error& error) {
    survey.skipped.push_back({place + " memory", error.what()});
  }
}

}  // namespace

void measure_memory(Survey& survey, int64_t budget_ns, const std::filesystem::path& root) {
  const auto folder = root / "sys/devices/system/node";
  const std::vector<int> nodes = expand_list(first_line(folder / "has_memory"));
  // On a thread of its own, so that the caller's affinity stays as it is.
  std::async(std::launch::async, [&] {
    const auto home = std::find_if(nodes.begin(), nodes.end(), [&](int node) {
      return run_on(expand_list(first_line(folder / ("node" + std::to_string(node)) / "cpulist")));
    });
    // Pages go to the node that first touches them, so this needs no mbind, which containers often deny.
    add_copy_rate(survey, budget_ns, "local", std::nullopt);
    if (nodes.size() < 2 || home == nodes.end()) {
      survey.skipped.push_back({"remote memory", "there is only one NUMA node"});
    } else {
      add_copy_rate(survey, budget_ns, "remote", home == nodes.begin() ? nodes[1] : nodes[0]);
    }
  }).get();
}

}  // namespace gapscope::machine
