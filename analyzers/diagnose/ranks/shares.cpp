#include "analyzers/diagnose/ranks/shares.h"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

#include "collectors/support/error.h"

namespace gapscope {
namespace {

struct Launcher {
  const char* index;
  const char* count;
  const char* node_index;
  const char* node_count;
};

// MPI's come first, since mpirun inside a Slurm job inherits Slurm's. SLURM_NTASKS would not do: a batch script has it
// too, and runs alone.
constexpr Launcher kLaunchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
};

// Slurm lists all nodes' counts: "2(x3),1" is three nodes with two tasks and one with one. A plain number is itself.
long tasks_on_node(const char* list, long node) {
  std::istringstream entries(list);
  long tasks = 0;
  for (std::string entry; node >= 0 && std::getline(entries, entry, ',');) {
    const size_t times = entry.find('x');
    tasks = std::atol(entry.c_str());
    node -= times == std::string::npos ? 1 : std::atol(&entry[times + 1]);
  }
  return tasks;
}

}  // namespace

TaskShare share_of_this_task(bool within_node, const std::function<const char*(const char*)>& variable) {
  bool launched = false;
  for (const Launcher& launcher : kLaunchers) {
    launched = launched || variable(launcher.count) != nullptr;
    const char* index_name = within_node ? launcher.node_index : launcher.index;
    const char* count_name = within_node ? launcher.node_count : launcher.count;
    if (variable(index_name) == nullptr || variable(count_name) == nullptr) continue;
    const char* node = variable("SLURM_NODEID");
    const long index = std::atol(variable(index_name));
    const long count = tasks_on_node(variable(count_name), node != nullptr ? std::atol(node) : 0);
    if (index < 0 || index >= count) {
      throw UserError(fmt::format("the launcher's variables make no sense: {} is {} and {} is {}", index_name,
                                  variable(index_name), count_name, variable(count_name)));
    }
    return {static_cast<size_t>(index), static_cast<size_t>(count)};
  }
  if (launched) throw UserError("the launcher does not say which of its tasks this is");
  return {};
}

}  // namespace gapscope
