#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <filesystem>

#include "analyzers/causes/cause.h"

namespace gapscope::testing {

TEST_CASE("each cause is whole, and has the id that its file is named after") {
  for (size_t i = 0; i < kCauseCount; ++i) {
    const auto cause = static_cast<Cause>(i);
    const Topic& topic = topic_of(cause);
    INFO(topic.id);
    CHECK(cause_named(topic.id) == cause);
    CHECK(std::filesystem::exists(fmt::format(GAPSCOPE_SOURCE_DIR "/analyzers/causes/definitions/{}.cpp", topic.id)));
    for (const std::string_view text : {topic.title, topic.meaning, topic.recognised, topic.look_alikes, topic.fix}) {
      CHECK_FALSE(text.empty());
    }
    CHECK_NOTHROW(fmt::format(fmt::runtime(definition_of(cause).seen), fmt::arg("launcher", ""), fmt::arg("waiter", ""),
                              fmt::arg("culprit", ""), fmt::arg("call", "")));
  }
}

}  // namespace gapscope::testing
