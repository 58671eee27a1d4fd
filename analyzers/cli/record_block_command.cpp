#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>

#include "analyzers/cli/commands.h"
#include "analyzers/cli/launching.h"
#include "analyzers/cli/recording_output.h"
#include "collectors/recording/recording.h"
#include "probes/supervisor/block.h"
#include "probes/supervisor/job.h"
#include "probes/supervisor/output_path.h"

namespace gapscope {

int run_record_block(const Arguments& arguments) {
  CommandOptions options("record-block", "[options]",
                         "The Python module runs this for 'with gapscope.record()'. It prints the recording's path.",
                         "  python -c 'import gapscope; help(gapscope.record)'");
  options.add()("output,o", value_named("PATH"), "the file, or a folder ending in /");
  options.add()("copies", value_named("FILE"), "a JSON object: for code that has no file, the path of a copy");
  add_probe_options(options);
  if (!options.parse(arguments)) return 0;
  supervisor::Settings settings = probe_settings(options);
  settings.of_block = true;
  if (const auto index = options.get<std::string>("copies"))
    settings.copies = nlohmann::json::parse(std::ifstream(*index)).get<outside::CodeCopies>();
  settings.output = supervisor::claim_output_path(options.get<std::string>("output"), "block", supervisor::job_rank());
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  outside::Descriptor file = create_recording(settings);
  if (!file) return 2;
  supervisor::record_block(settings, std::move(file), STDIN_FILENO);
  append_symbols(settings.output, UINT64_MAX, settings.with_source);
  std::fputs(settings.output.c_str(), stdout);
  return 0;
}

}  // namespace gapscope
