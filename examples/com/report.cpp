#include "com/report.hpp"

#include <algorithm>
#include <cstdio>
#include <print>
#include <psammos/core/version.hpp>
#include <utility>

#include "support/json_file.hpp"

namespace psammos::com {

using drivers::json_text;
using Json = nlohmann::ordered_json;

void print_frame(const Selection& selection, const Frame& frame, const FrameResults& results) {
  if (!frame.timestep)
    std::println("{:>12} {:16} {:>16} {:>16} {:>16} {:>16}", "timestep", "group", "x", "y", "z",
                 "radius");
  const std::string step = frame.timestep ? concat(*frame.timestep) : "data";
  for (std::size_t g = 0; g < selection.names.size(); ++g) {
    const Vector3& centre = results.centres[g].position;
    std::println("{:>12} {:16} {:16.8f} {:16.8f} {:16.8f} {:16.8f}", step, selection.names[g],
                 centre[0], centre[1], centre[2], results.gyrations[g].radius);
  }
  if (selection.spring)
    std::println("{:>12} {:16} energy {:.10g}, distance {:.10g}", step, "(spring)",
                 results.spring.energy, results.spring.distance);
  std::fflush(stdout);
}

JsonReport::JsonReport(std::ostream& out, const Topology& topology, const Selection& selection)
    : out_(out), topology_(topology), selection_(selection) {
  if (!selection.spring) return;
  for (const int g : {selection.spring->a, selection.spring->b}) {
    if (g == md_reduce::Spring::point) continue;
    pulled_atoms_.insert(pulled_atoms_.end(), selection.indices.begin() + selection.offsets[g],
                         selection.indices.begin() + selection.offsets[g + 1]);
  }
  std::ranges::sort(pulled_atoms_);
  pulled_atoms_.erase(std::unique(pulled_atoms_.begin(), pulled_atoms_.end()), pulled_atoms_.end());
}

void JsonReport::begin(const FrameResults& results) {
  Json head{{"program", "psammos-com"}, {"version", version()}};
  for (std::size_t g = 0; g < selection_.named; ++g) {
    Json& group = head["groups"][selection_.names[g]];
    if (const auto& range = selection_.molecule_ranges[g])
      group = {{"first_molecule", range->first}, {"last_molecule", range->second}};
    group["atoms"] = selection_.offsets[g + 1] - selection_.offsets[g];
    group["mass"] = results.centres[g].mass;
  }
  if (const auto& spring = selection_.spring)
    head["spring"] = {
        {"k", spring->stiffness}, {"offset", spring->offset.values}, {"r0", spring->length}};
  if (!selection_.molecule_ids.empty()) head["molecule_ids"] = selection_.molecule_ids;
  // The object stays open for the frames.
  std::string text = json_text(head);
  text.back() = ',';
  out_ << text << "\n\"configurations\":[\n";
}

void JsonReport::add(const Frame& frame, const FrameResults& results) {
  std::exchange(has_begun_, true) ? void(out_ << ",\n") : begin(results);
  Json json{{"file", frame.file}, {"timestep", frame.timestep ? Json(*frame.timestep) : Json()}};
  for (std::size_t g = 0; g < selection_.named; ++g) {
    json["com"][selection_.names[g]] = results.centres[g].position.values;
    json["gyration_radius"][selection_.names[g]] = results.gyrations[g].radius;
    json["gyration_tensor"][selection_.names[g]] = results.gyrations[g].tensor;
  }
  if (const auto& spring = selection_.spring) {
    const Matrix3& virial = results.totals.virial;
    json["spring"] = {
        {"energy", results.spring.energy},
        {"force_on_a", results.spring.force_on_a.values},
        {"signed_force_magnitude", spring->stiffness * (results.spring.distance - spring->length)},
        {"virial", {virial[0].values, virial[1].values, virial[2].values}}};
    Json& rows = json["spring"]["atom_forces"];
    for (const int atom : pulled_atoms_)
      rows.push_back({topology_.ids[atom], results.forces[atom][0], results.forces[atom][1],
                      results.forces[atom][2]});
  }
  for (std::size_t g = selection_.named; g < selection_.names.size(); ++g) {
    json["molecule_com"].push_back(results.centres[g].position.values);
    json["molecule_gyration_radius"].push_back(results.gyrations[g].radius);
  }
  out_ << json_text(json);
}

void JsonReport::finish() { out_ << "\n]}\n"; }

}  // namespace psammos::com
