// Stored records of any content. One that is accepted must carry the daemon through a start, its work and a reboot.
#include "engine/timeline/record.h"

#include "engine/timeline/keeper.h"
#include "engine/timeline/resume.h"
#include "tests/fuzz/fuzz.h"

namespace shardclock::fuzz {
namespace {

// Damage before encoding leaves the checksum right; damage after it tests the checksum.
std::string any_file(FuzzedDataProvider& input, FakeClock& clock) {
  if (input.ConsumeIntegral<uint8_t>() == 255) return input.ConsumeRandomLengthString();
  Keeper keeper(resume(std::nullopt, {}, clock, {}, 7).publication, {});
  Record record = Record::of(keeper.turn(clock.sample(), {}), clock.boot(), clock.now.host);
  if (input.ConsumeBool()) record.mapping.lines[Mapping::kFloor].rate = kSlowestRate;
  damage(input, &record, sizeof record);
  std::string file = encode_record(record);
  if (input.ConsumeIntegral<uint8_t>() > 224) damage(input, file.data(), file.size());
  if (input.ConsumeIntegral<uint8_t>() > 240) file.resize(input.ConsumeIntegral<uint8_t>());
  return file;
}

Nanos any_pause(FuzzedDataProvider& input) { return (any_magnitude(input) & INT64_MAX) % (400 * kDay); }

std::optional<Resumption> resume_or_refuse(const Record& record, Clock& clock, const ResumeOptions& options) {
  try {
    return resume(record, {}, clock, options, 8);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

// Returns the record that the daemon would leave behind.
Record keep_time(FuzzedDataProvider& input, const Publication& start, FakeClock& clock) {
  Keeper keeper(start, {});
  Publication publication = start;
  for (int turns = input.ConsumeIntegralInRange(1, 4); turns > 0; --turns) {
    const ShardTime before = publication.mapping.at(clock.now.host);
    publication = keeper.turn(clock.sample(), start.durable_until);
    REQUIRE(publication.plausible());  // Or readers would refuse the segment.
    REQUIRE(publication.mapping.at(clock.now.host) >= before);
    clock.advance(any_pause(input));
  }
  return Record::of(publication, clock.boot(), clock.now.host);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  FakeClock clock;
  const std::string file = any_file(input, clock);
  Record record;
  try {
    record = decode_record(file);
  } catch (const std::invalid_argument&) {
    return 0;
  }
  REQUIRE(encode_record(record) == file);

  input.ConsumeBool() ? clock.reboot(any_pause(input)) : clock.advance(any_pause(input));
  if (input.ConsumeBool()) clock.jump_wall(-any_pause(input));
  const ResumeOptions options{.downtime = input.ConsumeBool() ? Downtime::skip : Downtime::count,
                              .max_downtime = input.ConsumeBool() ? 36'500 * kDay : 30 * kDay};
  const std::optional<Resumption> resumed = resume_or_refuse(record, clock, options);
  if (!resumed) return 0;
  const Publication& start = resumed->publication;
  REQUIRE(start.facts.timeline == record.timeline && start.facts.tick_rate == record.tick_rate);
  const ShardTime time = start.mapping.at(clock.now.host);
  REQUIRE(record.boot == clock.boot() ? time >= record.mapping.at(clock.now.host) : time > record.mark);

  const Record next = keep_time(input, start, clock);
  REQUIRE(next.mark >= record.mark);
  decode_record(encode_record(next));  // It throws if the daemon has written a record that it would refuse.
  return 0;
}

}  // namespace shardclock::fuzz
