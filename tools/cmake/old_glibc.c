// Stand-ins for the symbols that glibc added, moved or gave a new version after 2.28. The portable library links these
// in their place, and exports none. check-portable names any that is missing here. For 64-bit Linux.
#define _DEFAULT_SOURCE  // Not _GNU_SOURCE, under which strtoul is the new symbol.
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// 2.29. The long double functions kept their first version.
double log(double x) { return (double)logl(x); }
double exp(double x) { return (double)expl(x); }
double pow(double x, double y) { return (double)powl(x, y); }

// 2.32. Zero is always safe: it makes libstdc++ count references atomically.
char __libc_single_threaded = 0;

// 2.33. Before that, these were wrappers in a static library.
int fstatat(int directory, const char* path, struct stat* status, int flags) {
  return (int)syscall(SYS_newfstatat, directory, path, status, flags);
}
int stat(const char* path, struct stat* status) { return fstatat(AT_FDCWD, path, status, 0); }
int lstat(const char* path, struct stat* status) { return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW); }
int fstat(int file, struct stat* status) { return (int)syscall(SYS_fstat, file, status); }
int fstat64(int file, struct stat* status) { return fstat(file, status); }

// 2.34, when it left libpthread. libstdc++ sets up its locale with it.
// NOLINTNEXTLINE(readability-non-const-parameter): the builtins write through it.
int pthread_once(pthread_once_t* once, void (*routine)(void)) {
  enum { kNotStarted = PTHREAD_ONCE_INIT, kRunning, kDone };
  pthread_once_t seen = kNotStarted;
  if (__atomic_compare_exchange_n(once, &seen, kRunning, 0, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
    routine();
    __atomic_store_n(once, kDone, __ATOMIC_RELEASE);
  }
  while (__atomic_load_n(once, __ATOMIC_ACQUIRE) != kDone) sched_yield();
  return 0;
}

// 2.35. The squares of floats cannot overflow a double.
float hypotf(float x, float y) { return (float)sqrt((double)x * x + (double)y * y); }

// 2.36, for std::random_device. Like glibc's, it has no way to report a failure.
uint32_t arc4random(void) {
  uint32_t value = 0;
  if (getentropy(&value, sizeof value) != 0) abort();
  return value;
}

// 2.38. The new ones also read a "0b" prefix, which nothing here relies on.
long __isoc23_strtol(const char* text, char** end, int base) { return strtol(text, end, base); }
unsigned long __isoc23_strtoul(const char* text, char** end, int base) { return strtoul(text, end, base); }
