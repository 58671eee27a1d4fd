#pragma once

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

// A case as the reader sees it.
Finding describe(const IndexedTrace& index, const Case& found);

}  // namespace gapscope
