// Maps plain structs to JSON and back from one list of fields each, so that the two directions cannot drift apart.
// A struct takes part by specialising kFields.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <tuple>

#include "collectors/model/trace.h"

namespace gapscope::json {

using Value = nlohmann::ordered_json;

template <typename Struct, typename Member>
struct Field {
  const char* name;
  Member Struct::*member;
  bool zero_is_null = false;
};
template <typename Struct, typename Member>
Field(const char*, Member Struct::*) -> Field<Struct, Member>;

template <typename Struct>
inline constexpr auto kFields = nullptr;

// GAPSCOPE_JSON_FIELDS(Actor, FIELD(pid), FIELD(tid)) inside this namespace.
#define GAPSCOPE_JSON_FIELDS(Struct, ...)      \
  template <>                                  \
  inline constexpr auto kFields<Struct> = [] { \
    using Self = Struct;                       \
    return std::tuple{__VA_ARGS__};            \
  }()
#define FIELD(name) \
  Field { #name, &Self::name }

// An id of the operating system's, where 0 stands for none.
constexpr auto os_id(auto field) {
  field.zero_is_null = true;
  return field;
}

template <typename T>
concept Described = !std::is_null_pointer_v<decltype(kFields<T>)>;
template <typename T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;
template <typename T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

// An empty string and an empty optional are null.
template <typename T>
Value encode(const T& value) {
  if constexpr (Described<T>) {
    Value object = Value::object();
    const auto write = [&](auto field) {
      Value& written = object[field.name] = encode(value.*field.member);
      if (field.zero_is_null && written == 0) written = nullptr;
    };
    std::apply([&](auto... field) { (write(field), ...); }, kFields<T>);
    return object;
  } else if constexpr (Optional<T>) {
    return value ? encode(*value) : Value();
  } else if constexpr (List<T>) {
    Value array = Value::array();
    for (const auto& item : value) array.push_back(encode(item));
    return array;
  } else if constexpr (std::is_same_v<T, Facts>) {
    Value object = Value::object();
    for (const auto& [key, fact] : value) object[key] = std::visit([](const auto& v) { return Value(v); }, fact);
    return object;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value.empty() ? Value() : Value(value);
  } else {
    return value;
  }
}

inline void decode_facts(const Value& source, Facts& facts) {
  for (const auto& [key, fact] : source.get_ref<const Value::object_t&>()) {
    if (fact.is_boolean()) facts[key] = fact.get<bool>();
    if (fact.is_number_integer()) facts[key] = fact.get<int64_t>();
    if (fact.is_number_float()) facts[key] = fact.get<double>();
    if (fact.is_string()) facts[key] = fact.get<std::string>();
  }
}

// Absent and null fields keep their defaults, and unknown ones are ignored. A wrong type throws Value::exception.
template <typename T>
void decode(const Value& source, T& value) {
  if (source.is_null()) return;
  if constexpr (Described<T>) {
    const auto& object = source.get_ref<const Value::object_t&>();
    const auto read = [&](auto field) {
      if (const auto found = object.find(field.name); found != object.end()) decode(found->second, value.*field.member);
    };
    std::apply([&](auto... field) { (read(field), ...); }, kFields<T>);
  } else if constexpr (Optional<T>) {
    decode(source, value.emplace());
  } else if constexpr (List<T>) {
    for (const Value& item : source.get_ref<const Value::array_t&>()) decode(item, value.emplace_back());
  } else if constexpr (std::is_same_v<T, Facts>) {
    decode_facts(source, value);
  } else {
    source.get_to(value);
  }
}

// Bytes that are not UTF-8, which traces do hold, become U+FFFD.
inline std::string text_of(const Value& value, int indent) {
  return value.dump(indent, ' ', false, Value::error_handler_t::replace);
}

}  // namespace gapscope::json
