// The SQLite databases of nvprof and the Visual Profiler (.nvvp, .nvprof, .prof).
#pragma once

#include "collectors/model/trace.h"
#include "collectors/sqlite/database.h"

namespace gapscope {

inline bool is_nvprof_database(const Database& database) {
  return database.has("StringTable") && database.has("CUPTI_ACTIVITY_KIND_RUNTIME");
}

Trace load_nvprof_database(Database& database, const LoadOptions& options);

}  // namespace gapscope
