// The shared library, as a game engine's plugin loader sees it.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <shardclock/shardclock.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "tests/support/daemon.h"

namespace shardclock::test {
namespace {

std::set<std::string> words_of(const std::string& text) {
  std::set<std::string> words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.insert(word);
  return words;
}

// The name before the bracket in each declaration that starts with SHARDCLOCK_API.
std::set<std::string> declared_functions() {
  const std::string marker = "\nSHARDCLOCK_API ";
  std::set<std::string> names;
  for (const auto& header :
       std::filesystem::directory_iterator(SHARDCLOCK_SOURCE_DIR "/engine/sdk/include/shardclock")) {
    const std::string text = read_file(header.path());
    for (size_t at = text.find(marker); at != std::string::npos; at = text.find(marker, at + 1)) {
      const size_t end = text.find('(', at), start = text.find_last_of(" *\n", end) + 1;
      names.insert(text.substr(start, end - start));
    }
  }
  return names;
}

bool is_loaded() { return read_file("/proc/self/maps").find("libshardclock.so") != std::string::npos; }

#define LOADED(library, function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

TEST(Library, ExportsTheFunctionsOfItsHeadersAndNothingElse) {
  const Outcome symbols = run({"/usr/bin/nm", "--dynamic", "--defined-only", "--just-symbols", SHARDCLOCK_LIBRARY});
  ASSERT_EQ(symbols.status, 0) << symbols.err;
  EXPECT_THAT(words_of(symbols.out), testing::ContainerEq(declared_functions()));
}

TEST(Library, IsUnloadedAfterUseAndLoadsAgain) {
  const Daemon daemon;
  ASSERT_TRUE(eventually([&] { return daemon.now().has_time(); }));
  for (int round = 0; round < 2; ++round) {
    void* library = dlopen(SHARDCLOCK_LIBRARY, RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    EXPECT_TRUE(is_loaded());

    // A failure throws inside the library, and fills a thread-local variable.
    EXPECT_EQ(LOADED(library, shardclock_open)("/nonexistent"), nullptr);
    shardclock_reader* reader = LOADED(library, shardclock_open)(daemon.run_dir().c_str());
    ASSERT_NE(reader, nullptr);
    EXPECT_NE(LOADED(library, shardclock_now)(reader), SHARDCLOCK_NO_TIME);
    LOADED(library, shardclock_close)(reader);
    LOADED(library, shardclock_client_destroy)(LOADED(library, shardclock_client_create)(nullptr));

    ASSERT_EQ(dlclose(library), 0);
    EXPECT_FALSE(is_loaded());
  }
}

}  // namespace
}  // namespace shardclock::test
