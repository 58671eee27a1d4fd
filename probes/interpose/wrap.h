// How a libc function is replaced. Every wrapped function takes at most six integers or pointers, which the 64-bit
// ABIs pass in registers, so one signature forwards them all, variadic ones such as open and ioctl included.
#pragma once

#include <atomic>
#include <cstdint>

namespace gapscope::interpose {

using Word = intptr_t;

struct Words {
  Word at[6];

  template <typename T>
  T* pointer(int index) const {
    return reinterpret_cast<T*>(at[index]);
  }
};

// The definition that ours hides.
class Next {
 public:
  constexpr explicit Next(const char* symbol) : symbol_(symbol) {}

  void* resolve();
  auto* if_resolved() const { return reinterpret_cast<Word (*)(Word)>(function_.load(std::memory_order_relaxed)); }

  Word call(auto... words) {
    void* function = function_.load(std::memory_order_relaxed);
    if (function == nullptr) function = resolve();  // another library's constructor ran before ours
    if (function == nullptr) return missing();
    return reinterpret_cast<Word (*)(Word, ...)>(function)(words...);
  }

  Word operator()(const Words& w) { return call(w.at[0], w.at[1], w.at[2], w.at[3], w.at[4], w.at[5]); }

 private:
  static Word missing();

  const char* symbol_;
  std::atomic<void*> function_ = nullptr;
};

}  // namespace gapscope::interpose

// Looked up at load time, because dlsym takes the loader's lock and is not safe in a signal handler.
#define GAPSCOPE_NEXT(symbol)                   \
  static constinit Next next_##symbol(#symbol); \
  [[gnu::constructor]] static void find_##symbol() { next_##symbol.resolve(); }

// Defines `symbol` as the expression, which may use `next` and `words`.
#define GAPSCOPE_WRAP(symbol, ...)                                                                        \
  GAPSCOPE_NEXT(symbol)                                                                                   \
  [[gnu::visibility("default")]] Word wrap_##symbol(Word, Word, Word, Word, Word, Word) __asm__(#symbol); \
  Word wrap_##symbol(Word a, Word b, Word c, Word d, Word e, Word f) {                                    \
    Next& next = next_##symbol;                                                                           \
    const Words words{{a, b, c, d, e, f}};                                                                \
    return __VA_ARGS__;                                                                                   \
  }

// Follows the wrapper of a function that glibc 2.28 lacks. Only code that was linked against that version then finds
// ours. A program that tests for the function, with dlsym or a weak symbol, gets the answer that its libc gives.
#define GAPSCOPE_SINCE(symbol, version) __asm__(".symver " #symbol ", " #symbol "@GLIBC_" #version ", remove");
// glibc 2.34 took over libpthread's functions, and gave each a second version.
#define GAPSCOPE_PTHREAD_SINCE(symbol, version)                \
  __asm__(".symver " #symbol ", " #symbol "@GLIBC_" #version); \
  GAPSCOPE_SINCE(symbol, 2.34)
