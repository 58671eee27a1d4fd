// A probe as text and as JSON, and a saved probe read back. docs/probe.md describes the JSON.
#pragma once

#include <filesystem>
#include <ostream>

#include "analyzers/words/terminal.h"
#include "probes/machine/probe.h"

namespace gapscope {

std::string measured_text(machine::Unit unit, double value);  // "3.73 µs", "43.4 GB/s"

void write_probe_text(std::ostream& out, const machine::Probe& probe, const TerminalStyle& style);
void write_probe_json(std::ostream& out, const machine::Probe& probe);

// Throws FileError if the file is not a probe.
machine::Probe read_probe(const std::filesystem::path& file);

}  // namespace gapscope
