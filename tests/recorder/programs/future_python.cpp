// Has the symbols of a CPython that does not exist yet, with nothing behind them.
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {
char _PyRuntime[4096] = "xdebugpy";
unsigned long Py_Version = 0x036300f0;
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

int main() { return usleep(300'000); }
