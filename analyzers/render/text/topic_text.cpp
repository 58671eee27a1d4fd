#include <fmt/core.h>

#include <array>

#include "analyzers/render/text/text.h"

namespace gapscope {
namespace {

std::array<std::pair<std::string_view, std::string_view>, 3> sections_of(const Topic& topic) {
  return {{{"How it is recognised", topic.recognised}, {"Look-alikes", topic.look_alikes}, {"Fix", topic.fix}}};
}

}  // namespace

std::string topic_text(const Topic& topic, const TerminalStyle& style) {
  std::string text = style.paint(fmt::format("{}: {}", topic.id, topic.title), Ink::kBold) + "\n\n" +
                     style.paragraph(topic.meaning, 2);
  for (const auto& [heading, body] : sections_of(topic))
    text += "\n" + style.paint(heading, Ink::kBold) + "\n" + style.paragraph(body, 2);
  return text;
}

std::string topic_list_text(std::span<const Topic> topics, const TerminalStyle& style) {
  std::string text;
  for (const Topic& topic : topics)
    text += fmt::format("  {}{}\n", style.paint(fmt::format("{:<24}", topic.id), Ink::kAccent), topic.title);
  return text;
}

std::string topic_markdown(const Topic& topic) {
  const TerminalStyle page;
  std::string text =
      fmt::format("\n### {}\n\n{}\n", topic.id, page.paragraph(fmt::format("**{}.** {}", topic.title, topic.meaning)));
  for (const auto& [heading, body] : sections_of(topic))
    text += page.paragraph(fmt::format("- *{}:* {}", heading, body), 0, 2);
  return text;
}

}  // namespace gapscope
