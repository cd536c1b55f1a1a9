#include "tools/shardclock/top_view.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/text/units.h"
#include "tools/shardclock/host_problems.h"
#include "tools/shardclock/word_wrap.h"

namespace shardclock {
namespace {

constexpr size_t kLongestHistory = 500;
constexpr const char* kReactorRow = "{:<9}{:>11}{:>11}{:>11}{:>10}{:>11}{:>8}{:>8}";
constexpr const char* kUpstreamRow = "{:<30.29}{:>10}{:>10}{:>10}  {}";

// Counters start again with the daemon, so an earlier row may be missing, or be another daemon's.
Tally since(const Stats& earlier, const Stats& later, size_t row) {
  Tally tally = later.rows[row].tally;
  if (earlier.started != later.started || row >= earlier.rows.size()) return tally;
  const Tally& before = earlier.rows[row].tally;
  return before.received() <= tally.received() && before.kernel_drops <= tally.kernel_drops ? tally -= before : tally;
}

// Anything above zero shows.
const char* bar(uint64_t value, uint64_t most) {
  constexpr const char* kBars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  return kBars[value == 0 ? 0 : std::lround(std::ceil(8.0 * static_cast<double>(value) / static_cast<double>(most)))];
}

std::string as_duration(uint64_t length) { return format_duration(static_cast<Nanos>(length)); }

}  // namespace

void TopView::add(const TopSample& sample) {
  if (sample_) {
    interval_ = std::max<Nanos>(sample.now.host - sample_->now.host, 1);
    recent_ = {.rows = sample.stats.rows};
    for (size_t row = 0; row < recent_.rows.size(); ++row) {
      recent_.total += recent_.rows[row].tally = since(sample_->stats, sample.stats, row);
    }
    const Tally& total = recent_.total;
    history_.push_back({rate(total.answered()), rate(total.rejected() + total.kernel_drops),
                        static_cast<uint64_t>(total.dwell_quantile(0.99)),
                        sample.now.has_time() ? static_cast<uint64_t>(sample.now.facts.error) : 0});
    if (history_.size() > kLongestHistory) history_.pop_front();
  }
  sample_ = sample;
}

uint64_t TopView::rate(uint64_t count) const {
  return std::llround(static_cast<double>(count) * kSecond / static_cast<double>(interval_));
}

TopView::Lines TopView::summary() const {
  const Reading& now = sample_->now;
  const ClockFacts& facts = now.facts;
  const Stats& stats = sample_->stats;
  const std::string time =
      !now.has_time() ? "no time is handed out"
                      : fmt::format("{} ± {}   tick {} at {} Hz", format_time(now.time), format_duration(facts.error),
                                    facts.tick_rate.tick_at(now.time), format_tick_rate(facts.tick_rate));
  const std::string source = facts.timeline == 0
                                 ? "no timeline yet"
                                 : fmt::format("timeline {}   root {:08x}   term {}   stratum {}",
                                               format_timeline(facts.timeline), facts.root, facts.term, facts.stratum);
  constexpr Tone kToneOfState[] = {Tone::bad, Tone::good, Tone::warning};
  return {{fmt::format("{:<9} {}", name(facts.state), time), kToneOfState[static_cast<size_t>(facts.state)]},
          {fmt::format("{:<9} {}", name(stats.cluster.role), source)},
          {fmt::format("{:<9} {}", "shard", describe_timeline(stats.cluster))},
          {fmt::format("{:<9} pid {}, started {} ago   {} received", "daemon", stats.pid,
                       format_duration(now.host - stats.started), format_count(stats.total.received()))}};
}

TopView::Lines TopView::problems(size_t width) const {
  Lines lines;
  const auto report = [&](Tone tone, const std::string& text) {
    for (const std::string& line : word_wrap(text, width)) lines.push_back({line, tone});
  };
  const Reading& now = sample_->now;
  if (const Nanos silence = now.host - sample_->heartbeat; silence > Decay::kHoldoverAfter) {
    report(Tone::bad, fmt::format("The daemon has been stopped or stuck for {}.", format_duration(silence)));
    return lines;  // The rest is what it last said.
  }
  for (const Problem& problem : find_problems(sample_->stats, now)) {
    report(problem.critical ? Tone::bad : Tone::warning, problem.text);
  }
  if (recent_.total.kernel_drops > 0) {
    report(Tone::warning, "The kernel is dropping requests: add --cores, or see `shardclock doctor`.");
  }
  if (const WallJump& jump = sample_->stats.keeper.last_wall_jump; jump.size != 0) {
    report(Tone::plain, fmt::format("The wall clock last jumped by {}, to {}.", format_duration(jump.size),
                                    format_time(jump.after)));
  }
  return lines;
}

TopView::Lines TopView::history(size_t width) const {
  constexpr size_t kBesideGraph = 29;
  const size_t columns = std::min(std::max(width, kBesideGraph + 1) - kBesideGraph, kLongestHistory);
  const std::vector<Point> shown(history_.end() - std::min(columns, history_.size()), history_.end());
  const auto graph = [&](const char* label, uint64_t Point::*field, std::string (*format)(uint64_t)) {
    uint64_t most = 0;
    for (const Point& point : shown) most = std::max(most, point.*field);
    std::string bars(columns - shown.size(), ' ');
    for (const Point& point : shown) bars += bar(point.*field, most);
    return TopLine{fmt::format("{:<13}{} peak {}", label, bars, format(most))};
  };
  return {graph("answered/s", &Point::answered, format_count), graph("unanswered/s", &Point::rejected, format_count),
          graph("t3-t2 p99", &Point::dwell, as_duration), graph("bound", &Point::bound, as_duration)};
}

TopView::Lines TopView::reactors() const {
  Lines lines = {{fmt::format(kReactorRow, "reactor", "received/s", "answered", "rejected", "dropped", "t3-t2 p50",
                              "p99", "p99.9"),
                  Tone::heading}};
  const auto add_row = [&](const std::string& label, const Tally& tally) {
    const auto dwell = [&](double fraction) {
      const Nanos length = tally.dwell_quantile(fraction);
      return length == 0 ? "-" : format_duration(length);
    };
    lines.push_back({fmt::format(kReactorRow, label, format_count(rate(tally.received())),
                                 format_count(rate(tally.answered())), format_count(rate(tally.rejected())),
                                 format_count(rate(tally.kernel_drops)), dwell(0.5), dwell(0.99), dwell(0.999))});
  };
  add_row("all", recent_.total);
  for (const RowStats& row : recent_.rows) add_row(row.label(), row.tally);
  return lines;
}

TopView::Lines TopView::rejections() const {
  const auto& all = sample_->stats.total.verdicts;
  const auto& recent = recent_.total.verdicts;
  std::vector<size_t> reasons;
  for (size_t reason = 1; reason < kVerdictCount; ++reason) {
    if (all[reason] != 0) reasons.push_back(reason);
  }
  if (reasons.empty()) return {};
  std::stable_sort(reasons.begin(), reasons.end(), [&](size_t a, size_t b) { return recent[a] > recent[b]; });
  constexpr const char* kRow = "{:<14}{:>12}{:>18}";
  Lines lines = {{fmt::format(kRow, "rejected", "now/s", "since the start"), Tone::heading}};
  for (const size_t reason : reasons) {
    lines.push_back(
        {fmt::format(kRow, kVerdictNames[reason], format_count(rate(recent[reason])), format_count(all[reason]))});
  }
  return lines;
}

TopView::Lines TopView::upstreams() const {
  Lines lines;
  for (const cluster::UpstreamStatus& upstream : sample_->stats.cluster.upstreams()) {
    const auto measured = [&](Nanos length) { return upstream.measured ? format_duration(length) : "-"; };
    lines.push_back({fmt::format(kUpstreamRow, upstream.address.view(), measured(upstream.offset),
                                 measured(upstream.error), measured(upstream.rtt), name(upstream.state)),
                     refused(upstream.state) ? Tone::warning : Tone::plain});
  }
  if (lines.empty()) return lines;
  std::stable_partition(lines.begin(), lines.end(), [](const TopLine& line) { return line.tone == Tone::warning; });
  lines.insert(lines.begin(),
               {fmt::format(kUpstreamRow, "upstream", "offset", "bound", "rtt", "standing"), Tone::heading});
  return lines;
}

TopView::Lines TopView::clocks() const {
  if (sample_->clocks.empty()) return {};
  const std::string_view heading = "clock";
  size_t width = heading.size();
  for (const TopClock& clock : sample_->clocks) width = std::max(width, clock.name.size());
  Lines lines = {{fmt::format("{:<{}}  reading and rate", heading, width), Tone::heading}};
  for (const TopClock& clock : sample_->clocks) {
    lines.push_back(
        {fmt::format("{:<{}}  {}", clock.name, width, clock.description), clock.holding ? Tone::warning : Tone::plain});
  }
  std::stable_partition(lines.begin(), lines.end(), [](const TopLine& line) { return line.tone != Tone::plain; });
  return lines;
}

std::vector<TopLine> TopView::render(size_t width, size_t height) const {
  if (!sample_) return {};
  Lines lines = summary();
  for (const Lines& part : {problems(width), Lines(1), history(width)}) {
    lines.insert(lines.end(), part.begin(), part.end());
  }
  const std::array<Lines, 4> lists = {reactors(), rejections(), upstreams(), clocks()};
  // The longest that a list may be for all to fit, each after a blank line.
  size_t longest = CountersSegment::kMaxRows + 2;
  const auto needed = [&] {
    size_t count = lines.size();
    for (const Lines& list : lists) count += list.empty() ? 0 : 1 + std::min(list.size(), longest);
    return count;
  };
  while (longest > 3 && needed() > height) --longest;
  for (const Lines& list : lists) {
    if (list.empty()) continue;
    lines.emplace_back();
    lines.insert(lines.end(), list.begin(), list.begin() + std::min(list.size(), longest));
    if (list.size() > longest) lines.back() = {fmt::format("and {} more", list.size() - longest + 1)};
  }
  lines.resize(std::min(lines.size(), height));
  for (TopLine& line : lines) line.text = fmt::format("{:.{}}", line.text, width);  // It counts characters, not bytes.
  return lines;
}

}  // namespace shardclock
