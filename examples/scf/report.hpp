#pragma once

#include <nlohmann/json.hpp>

#include "scf/calculation.hpp"

namespace psammos::scf {

/// Key names give the units, which are pw.x's.
nlohmann::ordered_json results_of(const Calculation& calculation);

void print_system(const System& system);
void print_iteration(const Iteration& iteration);
void print_results(const nlohmann::ordered_json& results);
void print_timings(const Timings& timings, double total_seconds);

}  // namespace psammos::scf
