#include <fmt/core.h>

#include "analyzers/cli/options.h"
#include "analyzers/cli/output.h"
#include "analyzers/diagnose/observations/observations.h"
#include "analyzers/render/text/text.h"
#include "collectors/support/error.h"

#include "collectors/support/text.h"

namespace gapscope {
namespace {

const Topic& topic_called(std::string id) {
  id = lower_case(id);
  std::ranges::replace(id, '-', '_');
  std::string similar;
  for (const auto topics : {cause_topics(), observation_topics()}) {
    for (const Topic& topic : topics) {
      if (topic.id == id) return topic;
      if (topic.id.find(id.substr(0, 4)) != std::string_view::npos)
        similar += fmt::format("{}{}", similar.empty() ? "" : " or ", topic.id);
    }
  }
  throw UserError(
      fmt::format("there is no cause '{}'; {}", id,
                  similar.empty() || id.empty() ? "'gapscope explain' lists them" : "did you mean " + similar + "?"));
}

std::string catalogue_markdown() {
  std::string text =
      "# Causes\n\nThis page is the output of `gapscope explain --format markdown`.\n\n## Why the GPU was idle\n";
  for (const Topic& topic : cause_topics()) text += topic_markdown(topic);
  text += "\n## What is slow without a gap\n";
  for (const Topic& topic : observation_topics()) text += topic_markdown(topic);
  return text;
}

std::string catalogue_text(const TerminalStyle& style) {
  return "Why the GPU was idle:\n" + topic_list_text(cause_topics(), style) + "\nWhat is slow without a gap:\n" +
         topic_list_text(observation_topics(), style) + "\n'gapscope explain CAUSE' explains one.\n";
}

}  // namespace

int run_explain(const Arguments& arguments) {
  CommandOptions options("explain", "[CAUSE] [options]",
                         "Says what a cause means, how it is recognised, what looks like it, and how to fix it.\n"
                         "With no cause, lists them all.",
                         "  gapscope explain\n  gapscope explain file_io");
  options.add()("format", value_named("FORMAT")->default_value("text"), "text or markdown");
  if (!options.parse(arguments)) return 0;
  const std::string format = *options.get<std::string>("format");
  if (format != "text" && format != "markdown") options.fail("--format takes text or markdown");
  if (options.operands().size() > 1) options.fail("name one cause");

  const Output output(std::nullopt, {});
  std::string text;
  if (options.operands().empty()) {
    text = format == "text" ? catalogue_text(output.style()) : catalogue_markdown();
  } else {
    const Topic& topic = topic_called(options.operands().front());
    text = format == "text" ? topic_text(topic, output.style()) : topic_markdown(topic);
  }
  output.write([&](std::ostream& out) { out << text; });
  return 0;
}

}  // namespace gapscope
