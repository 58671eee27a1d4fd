#pragma once

#include "analyzers/diagnose/findings/tally.h"
#include "analyzers/report/report.h"

namespace gapscope {

constexpr const char* kTorchCompileFix =
    "Warm up with every input shape before the loop. If it compiles again and again, TORCH_LOGS=recompiles says why; "
    "pad the inputs or pass dynamic=True.";

enum class Language { kNative, kPython, kJava, kDotNet };

// What the process runs on, by the libraries in its stacks and the kinds of its ranges.
Language language_of(const Trace& trace, int64_t pid);

// What to change in this case. It never suggests what the program already does. `finding` is complete but for this.
std::string fix_for(const IndexedTrace& index, const Tally& tally, const Finding& finding);

}  // namespace gapscope
