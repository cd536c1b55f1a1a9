// Key files of any content. They are read whole or refused, and no refusal gives a key away.
#include "engine/keys/key_file.h"

#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr uint64_t kSecret = 0xabab'abab'abab'abab;
  FuzzedDataProvider input(data, size);
  std::string text;
  while (input.remaining_bytes() > 0) {
    std::string line = format_key(kClusterKeyKind, {input.ConsumeIntegral<uint8_t>(), {kSecret, kSecret}}) + "\n";
    damage(input, line.data(), line.size());
    text += line + input.ConsumeRandomLengthString(8);
  }
  ClusterKeys keys;
  try {
    keys = parse_key_file(text, "keys");
  } catch (const std::runtime_error& error) {
    REQUIRE(std::strstr(error.what(), "abab") == nullptr);
    return 0;
  }
  const KeyRing ring = key_ring(keys);
  REQUIRE(!ring.empty() && keys.size() <= KeyRing::kCapacity);
  for (size_t i = 0; i < keys.size(); ++i) REQUIRE(ring.find(keys[i].id) == &ring.keys[i]);
  REQUIRE(format_key_file(parse_key_file(format_key_file(keys), "keys")) == format_key_file(keys));
  return 0;
}

}  // namespace shardclock::fuzz
