#include "net/server/timekeeper.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include "engine/os/random.h"
#include "engine/text/units.h"
#include "net/cluster/membership.h"

namespace shardclock {
namespace {

std::string describe(const Resumption& resumption, Downtime downtime) {
  switch (resumption.origin) {
    case Resumption::Origin::created: return "created";
    case Resumption::Origin::segment: return "continued";
    case Resumption::Origin::record: return "continued from its record";
    case Resumption::Origin::reboot: break;
  }
  return fmt::format("resumed after a reboot, {} {} of downtime,",
                     downtime == Downtime::count ? "counting" : "skipping", format_duration(resumption.downtime));
}

// No two daemons on one kernel share a state directory, and no two kernels a boot id. So the id survives a restart,
// but neither a copied directory nor a cloned machine repeats it. After a reboot the host is another clock anyway.
uint32_t host_id(const OwnedDirectory& state_dir) {
  struct stat directory {};
  checked(fstat(state_dir.fd(), &directory), "cannot examine the state directory");
  const auto boot = std::bit_cast<std::array<uint64_t, 4>>(read_boot_id());
  const uint64_t hash =
      siphash({boot[0], boot[1]}, boot[2], boot[3], uint64_t{directory.st_dev}, uint64_t{directory.st_ino});
  return std::max<uint32_t>(static_cast<uint32_t>(hash), 1);
}

}  // namespace

// Runs the keeper, and on a second thread keeps the record ahead of it, so that a slow disk never delays a publication.
class Timekeeper::LoneRoot {
 public:
  LoneRoot(const HelmOptions& options, Disk& disk, ClockSegment& segment, const Publication& live,
           const ServingContext& context)
      : segment_(segment),
        counters_(context.counters),
        before_publishing_(context.before_publishing),
        reader_(segment.clock),
        resumption_(resume(load_record(disk), live, clock_, options.resume, random_word())),
        keeper_(resumption_.publication, options.keeper) {
    const Record record = record_of(keeper_.turn(clock_.sample(), {}));
    save_record(disk, record);
    durable_until_ = record.mark;
    counters_.cluster.store({.host = options.keeper.host});
    publish();
    const Reading now = reader_.read();
    spdlog::info("timeline {} {} at {}, {} ticks a second", format_timeline(now.facts.timeline),
                 describe(resumption_, options.resume.downtime), format_time(now.time),
                 format_tick_rate(now.facts.tick_rate));

    keeper_thread_.emplace("keeper", [this](const StopSignal& stop) {
      while (!stop.wait(Keeper::kPeriod)) publish();
    });
    record_thread_.emplace("record", [this, &disk](const StopSignal& stop) { keep_record_ahead(disk, stop); });
  }

 private:
  void publish() {
    const KeeperEvents before = keeper_.events();
    const Publication& next = keeper_.turn(clock_.sample(), durable_until_.load());
    before_publishing_(next);
    segment_.clock.store(next);
    counters_.keeper.store(keeper_.events());
    log_new_events(before, keeper_.events());
  }

  Record record_of(const Publication& publication) const {
    return Record::of(publication, clock_.boot(), reader_.host().now());
  }

  void keep_record_ahead(Disk& disk, const StopSignal& stop) {
    RecordWriter writer(disk, counters_.record_failures);
    while (!stop.wait(Record::kPeriod)) {
      const std::optional<Publication> publication = segment_.clock.load();
      if (!publication) continue;
      if (const Record record = record_of(*publication); writer.write(record)) durable_until_ = record.mark;
    }
  }

  ClockSegment& segment_;
  CountersSegment& counters_;
  const std::function<void(const Publication&)>& before_publishing_;
  SystemClock clock_;
  const ClockReader reader_;
  const Resumption resumption_;
  Keeper keeper_;
  std::atomic<ShardTime> durable_until_;
  std::optional<Worker> keeper_thread_;
  std::optional<Worker> record_thread_;
};

Timekeeper::Timekeeper(const Settings& settings, const OwnedDirectory& state_dir, ClockSegment& segment,
                       const Publication& live, const ServingContext& context, const std::vector<Address>& listening)
    : disk_(state_dir) {
  HelmOptions options{settings.keeper, settings.resume, settings.cluster.max_step};
  options.keeper.host = host_id(state_dir);
  if (settings.cluster.follow.empty() && settings.cluster.etcd.empty()) {
    lone_root_ = std::make_unique<LoneRoot>(options, disk_, segment, live, context);
  } else {
    membership_ = std::make_unique<cluster::Membership>(
        settings.cluster, options, live,
        cluster::Host{disk_, segment, context.counters, context.policy, context.before_publishing, listening.front()});
  }
}

Timekeeper::~Timekeeper() = default;

}  // namespace shardclock
