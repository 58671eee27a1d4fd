// What the commands that record share. `record` and `watch` also start a program under the supervisor.
#pragma once

#include "analyzers/cli/options.h"
#include "probes/supervisor/settings.h"

namespace gapscope {

constexpr Ns kYear = kSecond * 3600 * 24 * 365;

void add_probe_options(CommandOptions& options);
supervisor::Settings probe_settings(const CommandOptions& options);

// Adds those of the probes too.
void add_launching_options(CommandOptions& options);

// Those that the shared options and the operands give. Throws UserError.
supervisor::Settings launching_settings(const CommandOptions& options);

std::optional<uint64_t> max_size(const CommandOptions& options);
std::optional<Ns> time_within(const CommandOptions& options, const std::string& name, Ns least, Ns most);

}  // namespace gapscope
