// What `record` and `watch` share: both start a program under the supervisor.
#pragma once

#include "analyzers/cli/options.h"
#include "probes/supervisor/settings.h"

namespace gapscope {

constexpr Ns kYear = kSecond * 3600 * 24 * 365;

void add_launching_options(CommandOptions& options);

// Those that the shared options and the operands give. Throws UserError.
supervisor::Settings launching_settings(const CommandOptions& options);

std::optional<uint64_t> max_size(const CommandOptions& options);
std::optional<Ns> time_within(const CommandOptions& options, const std::string& name, Ns least, Ns most);

}  // namespace gapscope
