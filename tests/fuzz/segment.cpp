// Clock segments of any content. One that passes a reader's checks must be safe to read at any later time.
#include "engine/shm/clock_segment.h"
#include "engine/timeline/local_timeline.h"
#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {
namespace {

struct FakeHost {
  const HostTime* time;

  HostTime now() const { return *time; }
  uint64_t cycles() const { return 3 * static_cast<uint64_t>(time->ns); }
};
using Reader = BasicClockReader<Seqlock<Publication>, FakeHost>;

constexpr BootId kBoot{1};
constexpr const SegmentFormat& kFormat = kFormatOf<ClockSegment>;

void fill(FuzzedDataProvider& input, ClockSegment& segment, HostTime now) {
  segment.header = {kFormat.magic, kFormat.version, kFormat.size, kBoot};
  Publication publication{.mapping = Mapping::starting({now, ShardTime(kDay), {}}, kSlowestRate),
                          .decay = {now, kDefaultDrift, kDefaultDrift},
                          .facts = {.timeline = 1, .state = State::synced},
                          .cycle_scale = (uint64_t{1} << 32) / 3};
  damage(input, &publication, sizeof publication);
  segment.clock.store(publication);
  if (input.ConsumeBool()) damage(input, &segment, sizeof segment);
}

bool accepted(const ClockSegment& segment, uint64_t file_size) {
  try {
    check_segment(segment.header, file_size, kFormat, kBoot, "clock");
    checked_publication(segment, "clock");
    return true;
  } catch (const SystemError& error) {
    REQUIRE(error.code() == EPROTO || error.code() == ESTALE);
    return false;
  }
}

void check_reading(const Reader& reader) {
  const Reading reading = reader.read();
  REQUIRE(reader.now() == (reading.has_time() ? reading.time : kNoTime));
  if (!reading.has_time()) return;
  REQUIRE(reading.earliest() <= reading.time && reading.time <= reading.latest());
  REQUIRE(reading.wall().ns - reading.facts.utc_offset == reading.time.ns);
  const TickRate rate = reading.facts.tick_rate;
  REQUIRE(rate.time_of(rate.tick_at(reading.time)) <= reading.time);
  REQUIRE(rate.phase_at(reading.time) >= 0 && rate.phase_at(reading.time) < 1);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  HostTime now(1000 * kSecond);
  ClockSegment segment;
  fill(input, segment, now);
  const uint64_t file_size = input.ConsumeIntegral<uint8_t>() > 240 ? any_magnitude(input) : sizeof segment;
  if (!accepted(segment, file_size)) return 0;
  REQUIRE(file_size >= sizeof segment && segment.header.boot == kBoot && segment.header.version == kFormat.version);

  const Reader reader(segment.clock, {&now});
  LocalTimeline<Reader> local(reader);
  ShardTime latest = kNoTime;
  for (int reads = 0; reads < 8; ++reads) {
    check_reading(reader);
    const ShardTime time = local.now();
    REQUIRE(time >= latest || local.facts().state == State::unsynced);
    latest = time;
    now += (any_magnitude(input) & INT64_MAX) % (400 * kDay);
  }
  return 0;
}

}  // namespace shardclock::fuzz
