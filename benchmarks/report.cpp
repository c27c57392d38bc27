#include "report.hpp"

#include <algorithm>
#include <cstdio>
#include <format>
#include <print>
#include <psammos/core/error.hpp>
#include <psammos/core/output_file.hpp>
#include <psammos/core/text.hpp>
#include <psammos/core/version.hpp>

#include "support/json_file.hpp"
#include "support/runtime.hpp"

namespace psammos::bench {
namespace {

using Json = nlohmann::ordered_json;

std::string with_unit(double seconds) {
  const int step = seconds < 1e-3 ? 2 : seconds < 1 ? 1 : 0;
  const char* const units[] = {" s ", " ms", " us"};
  return std::format("{:.2f}{}", seconds * std::pow(1e3, step), units[step]);
}

/// No time repeats to more digits.
double rounded(double value) { return parse_real(std::format("{:.4g}", value)).value_or(value); }

Json json_of(const Row& row) {
  Json json{{"input", row.input}, {"call", row.call}, {"seconds", rounded(row.seconds)}};
  for (const Peer& peer : row.peers) {
    Json& entry =
        json["peers"].emplace_back(Json{{"name", peer.name}, {"seconds", rounded(peer.seconds)}});
    if (!std::isnan(peer.difference)) entry["difference"] = rounded(peer.difference);
  }
  if (!std::isnan(row.share_of_limit)) json["share_of_bandwidth"] = rounded(row.share_of_limit);
  if (!row.note.empty()) json["note"] = row.note;
  return json;
}

}  // namespace

Report::Report(std::string benchmark, int repeats, const Communicator& ranks)
    : benchmark_(std::move(benchmark)), repeats_(repeats), ranks_(ranks) {
  std::println(
      "psammos {} on {}\nMedians of {} runs. Differences are relative to the largest value.",
      version(), drivers::describe_resources(ranks), repeats);
  std::println("  {:28} {:>10}   {:8} {:>10} {:>7} {:>8}", "", "psammos", "peer", "its time",
               "ratio", "differs");
}

void Report::add(const Row& row) {
  if (rows_.empty() || rows_.back().input != row.input) std::println("{}", row.input);
  rows_.push_back(row);
  std::print("  {:28} {:>10}", row.call, with_unit(row.seconds));
  for (const Peer& peer : row.peers) {
    std::print("   {:8} {:>10} {:7.2f}", peer.name, with_unit(peer.seconds),
               peer.seconds / row.seconds);
    if (!std::isnan(peer.difference)) std::print(" {:8.1e}", peer.difference);
  }
  if (!std::isnan(row.share_of_limit))
    std::print("   {:.0f}% of the bandwidth", 100 * row.share_of_limit);
  std::println("{}{}", row.note.empty() ? "" : "   ", row.note);
  std::fflush(stdout);
}

void Report::print_ranking() const {
  const auto print_least = [&](const char* title, const auto& measure) {
    constexpr std::size_t most_rows = 25;
    std::vector<std::pair<double, std::string>> ranking;
    for (const Row& row : rows_) {
      if (std::isfinite(measure(row)))
        ranking.emplace_back(measure(row), row.input + ": " + row.call);
    }
    std::ranges::sort(ranking);
    ranking.resize(std::min(ranking.size(), most_rows));
    if (!ranking.empty()) std::println("\n{}", title);
    for (const auto& [value, name] : ranking) std::println("{:8.2f}  {}", value, name);
  };
  print_least("Lowest ratios to the fastest peer", [](const Row& row) {
    double fastest = HUGE_VAL;
    for (const Peer& peer : row.peers) fastest = std::min(fastest, peer.seconds);
    return fastest / row.seconds;
  });
  print_least("Lowest shares of the bandwidth", [](const Row& row) { return row.share_of_limit; });
}

void Report::save(const std::string& json_file) const {
  if (json_file.empty() || ranks_.rank() > 0) return;
  write_file(json_file, [&](std::ostream& out) {
    std::string head = drivers::json_text({{"benchmark", benchmark_},
                                           {"version", version()},
                                           {"back_end", describe_back_end()},
                                           {"ranks", ranks_.size()},
                                           {"repeats", repeats_}});
    // A row per line keeps the file readable.
    head.pop_back();
    out << head << ",\"rows\":[";
    for (const Row& row : rows_)
      out << (&row == rows_.data() ? "\n" : ",\n") << drivers::json_text(json_of(row));
    out << "\n]}\n";
  });
}

}  // namespace psammos::bench
