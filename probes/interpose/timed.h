// The plain wrapper, which only times a call.
#pragma once

#include <cstdio>

#include "probes/interpose/journal.h"
#include "probes/interpose/wrap.h"

namespace gapscope::interpose {

// Each finds a call's file from its arguments and result, and runs only when there is a record to write.
using FindSubject = Subject (*)(const Words&, Word result);

inline Subject no_file(const Words& /*words*/, Word /*result*/) { return {}; }

template <int Index>
Subject descriptor_at(const Words& words, Word /*result*/) {
  return {static_cast<int>(words.at[Index])};
}

inline int descriptor_of(FILE* stream) { return stream != nullptr ? stream->_fileno : -1; }  // fileno() may set errno

template <int Index>
Subject stream_at(const Words& words, Word /*result*/) {
  return {descriptor_of(words.pointer<FILE>(Index))};
}

inline Word timed(Next& next, const Words& words, const char* name, FindSubject subject,
                  Nature nature = Nature::kWorks) {
  if (!recording()) return next(words);
  const int64_t start = rec::clock_now();
  const Word result = next(words);
  Call call{name, start, rec::clock_now(), nature};
  if (worth_a_record(call)) write_call(call, subject(words, result));
  return result;
}

#define WORKS(symbol, name, subject) GAPSCOPE_WRAP(symbol, timed(next, words, #name, subject))
#define WAITS(symbol, name, subject) GAPSCOPE_WRAP(symbol, timed(next, words, #name, subject, Nature::kWaits))

}  // namespace gapscope::interpose
