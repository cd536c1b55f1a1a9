#include "engine/netcode/referee.h"

#include <shardclock/referee.h>

#include <new>

using namespace shardclock;
using netcode::Referee;

static_assert(netcode::kUnknown.ns == SHARDCLOCK_NO_TIME && Referee::kStateSize == SHARDCLOCK_REFEREE_STATE_SIZE);
static_assert(netcode::kWentBack == SHARDCLOCK_WENT_BACK && netcode::kBeforeEcho == SHARDCLOCK_BEFORE_ECHO);
static_assert(netcode::kFastClock == SHARDCLOCK_FAST_CLOCK && netcode::kOldShots == SHARDCLOCK_OLD_SHOTS);
static_assert(netcode::kBrokenRules == SHARDCLOCK_BROKEN_RULES);

struct shardclock_referee {
  uint32_t findings = 0;
  Referee referee{Referee::kDefaultCap};
};

shardclock_referee* shardclock_referee_create() { return new (std::nothrow) shardclock_referee; }

void shardclock_referee_destroy(shardclock_referee* referee) { delete referee; }

int32_t shardclock_referee_set_cap(shardclock_referee* referee, int64_t cap_ns) {
  if (cap_ns < 0 || cap_ns > Referee::kMostCap) return -1;
  referee->referee.set_cap(cap_ns);
  return 0;
}

int64_t shardclock_referee_judge(shardclock_referee* referee, int64_t claimed_ns, int64_t arrived_ns, int64_t echo_ns,
                                 uint32_t traits) {
  const netcode::Judgement judgement = referee->referee.judge(
      {ShardTime(claimed_ns), ShardTime(arrived_ns), ShardTime(echo_ns), (traits & SHARDCLOCK_SHOT) != 0});
  referee->findings = judgement.findings;
  return judgement.granted.ns;
}

uint32_t shardclock_referee_findings(const shardclock_referee* referee) { return referee->findings; }

int64_t shardclock_referee_allowance(const shardclock_referee* referee) { return referee->referee.allowance(); }

const char* shardclock_finding_name(uint32_t finding) {
  for (const netcode::NamedFinding& named : netcode::kFindings) {
    if (named.bit == finding) return named.name;
  }
  return "unknown";
}

size_t shardclock_referee_save(const shardclock_referee* referee, uint8_t* bytes, size_t capacity) {
  constexpr size_t kSize = Referee::kStateSize;
  if (capacity >= kSize) referee->referee.save(std::span<uint8_t, kSize>(bytes, kSize));
  return kSize;
}

int32_t shardclock_referee_restore(shardclock_referee* referee, const uint8_t* bytes, size_t size) {
  if (bytes == nullptr) return -1;
  const std::optional<Referee> restored = Referee::restore({bytes, size}, referee->referee.cap());
  if (!restored) return -1;
  *referee = {0, *restored};
  return 0;
}
