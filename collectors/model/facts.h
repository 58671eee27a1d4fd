#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace gapscope {

// Facts about host and GPU, by the keys of docs/probe.md.
using Fact = std::variant<bool, int64_t, double, std::string>;
using Facts = std::map<std::string, Fact>;

// Null if there is none of that key and type.
template <typename Value>
const Value* find_fact(const Facts& facts, const std::string& key) {
  const auto fact = facts.find(key);
  return fact != facts.end() ? std::get_if<Value>(&fact->second) : nullptr;
}

}  // namespace gapscope
