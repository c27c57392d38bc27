// The parts of the survey that go through the C interface and the drivers.
#pragma once

#include "report.hpp"

namespace psammos::bench {

void survey_c_interface(Report& report);

/// Runs the programs beside this one from start to finish, on 1, 2, 4, ... threads.
void survey_drivers(const std::vector<std::string>& scf_inputs, Report& report);

}  // namespace psammos::bench
