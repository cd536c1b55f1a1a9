// Key histories of any content. One that is accepted means the same after it has been written again.
#include "engine/keys/key_history.h"

#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {
namespace {

bool refuses(const KeyHistory& history, const ClusterKeys& keys) {
  try {
    history.check(keys);
    return false;
  } catch (const std::runtime_error&) {
    return true;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const ClusterKeys keys = {{1, {2, 3}, "2027-01-02T09:30:00.000000Z"}};
  KeyHistory history;
  history.add(keys);
  std::string text = history.text();
  if (input.ConsumeBool()) text.replace(text.rfind("served"), std::strlen("served"), "retired");
  text += "retired-if-made-before 2027-01-02T09:30:00.000000Z\n";
  damage(input, text.data(), text.size());
  try {
    history = KeyHistory::parse(text + input.ConsumeRemainingBytesAsString(), "history");
  } catch (const std::runtime_error&) {
    return 0;
  }
  const KeyHistory again = KeyHistory::parse(history.text(), "history");
  REQUIRE(again.text() == history.text() && refuses(again, keys) == refuses(history, keys));
  return 0;
}

}  // namespace shardclock::fuzz
