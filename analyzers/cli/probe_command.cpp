#include "analyzers/cli/commands.h"
#include "analyzers/cli/installation.h"
#include "analyzers/cli/options.h"
#include "analyzers/cli/output.h"
#include "analyzers/render/json/survey_json.h"
#include "analyzers/render/text/survey_text.h"
#include "collectors/support/error.h"

namespace gapscope {

int run_probe(const Arguments& arguments) {
  CommandOptions options(
      "probe", "[options]",
      "Reports this machine's configuration, and measures the latencies and bandwidths that decide how\n"
      "well its GPU can be fed. It takes a few seconds. With no GPU it measures only the host.",
      "  gapscope probe\n"
      "  gapscope probe --folder /data -o probe.json\n"
      "  gapscope analyze run.nsys-rep --machine probe.json");
  options.add()("format", value_named("FORMAT"), "text or json; the default follows -o's extension, or is text");
  options.add()("output,o", value_named("FILE"), "write to this file");
  options.add()("folder", value_named("DIR")->default_value("."),
                "describe and measure the disk that holds this folder");
  options.add()("device", value_named<int>("N")->default_value(0), "the CUDA device to measure");
  options.add()("host-only", "run nothing on the GPU");
  if (!options.parse(arguments)) return 0;
  if (!options.operands().empty())
    options.fail("probe takes no operand, but was given '" + options.operands()[0] + "'");
  const std::string format = format_asked_for(options);
  if (format != "text" && format != "json") options.fail("--format takes text or json, not '" + format + "'");

  machine::SurveySettings settings{.folder = options.get<std::string>("folder").value(),
                                   .device = options.get<int>("device").value()};
  if (settings.device < 0) options.fail("--device takes a number from 0 up");
  if (!std::filesystem::is_directory(settings.folder)) throw FileError(settings.folder, "is not a folder");
  if (!options.has("host-only")) settings.gpu_library = library_folder() / "libgapscope_probe_gpu.so";
  const Output output(options.get<std::string>("output"), {});

  const machine::Survey survey = machine::survey_machine(settings);
  output.write([&](std::ostream& out) {
    if (format == "json") {
      write_survey_json(out, survey);
    } else {
      write_survey_text(out, survey, output.style());
    }
  });
  return 0;
}

}  // namespace gapscope
