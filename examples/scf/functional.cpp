#include "scf/functional.hpp"

#include <xc.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <psammos/core/text.hpp>

namespace psammos::scf {
namespace {

constexpr std::size_t chunk = 512;

constexpr std::pair<const char*, const char*> spellings[] = {{"pz", "PZ"},
                                                             {"lda", "PZ"},
                                                             {"sla pz", "PZ"},
                                                             {"pw", "PW"},
                                                             {"sla pw", "PW"},
                                                             {"pbe", "PBE"},
                                                             {"sla pw pbx pbc", "PBE"},
                                                             {"sla pw pbe pbe", "PBE"},
                                                             {"pbesol", "PBESOL"},
                                                             {"sla pw psx psc", "PBESOL"}};

}  // namespace

struct Functional::Part {
  Part(int number, double factor) : scale(factor) {
    require(xc_func_init(&handle, number, XC_UNPOLARIZED) == 0, "libxc has no functional ", number);
  }
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  ~Part() { xc_func_end(&handle); }

  xc_func_type handle{};
  double scale;
};

std::string functional_named(const std::string& spelling, const std::string& source) {
  std::string words;
  const std::string lower = lower_case(spelling);
  for (const std::string_view word : split(lower, " -+")) {
    if (word != "nogx" && word != "nogc") words += concat(words.empty() ? "" : " ", word);
  }
  for (const auto& [known, name] : spellings) {
    if (words == known) return name;
  }
  fail(source, ": the functional '", spelling,
       "' is not supported; input_dft may be PZ, PW, PBE or PBESOL");
}

Functional::Functional(const std::string& name) : name_(name) {
  const auto part = [](int number, double scale = 1) {
    return std::make_shared<Part>(number, scale);
  };
  local_ = {part(XC_LDA_X), part(name == "PZ" ? XC_LDA_C_PZ : XC_LDA_C_PW)};
  // pw.x adds the gradient's part to the LDA, whose constants differ from those within libxc's PBE.
  if (name.starts_with("PBE")) {
    correction_ = {part(name == "PBE" ? XC_GGA_X_PBE : XC_GGA_X_PBE_SOL), part(XC_LDA_X, -1),
                   part(name == "PBE" ? XC_GGA_C_PBE : XC_GGA_C_PBE_SOL),
                   part(XC_LDA_C_PW_MOD, -1)};
  }
}

void Functional::evaluate(const std::vector<double>& density, const std::vector<double>& sigma,
                          std::size_t first, std::size_t count, Values& values) const {
  double size[chunk];
  for (std::size_t i = 0; i < count; ++i) size[i] = std::abs(density[first + i]);
  const auto add = [&](const Part& part, const auto& counts) {
    double per_electron[chunk] = {};
    double by_density[chunk] = {};
    double by_sigma[chunk] = {};
    part.handle.info->family == XC_FAMILY_LDA
        ? xc_lda_exc_vxc(&part.handle, count, size, per_electron, by_density)
        : xc_gga_exc_vxc(&part.handle, count, size, &sigma[first], per_electron, by_density,
                         by_sigma);
    for (std::size_t i = 0; i < count; ++i) {
      if (!counts(i)) continue;
      values.energy[first + i] += part.scale * per_electron[i] * density[first + i];
      values.by_density[first + i] += part.scale * by_density[i];
      values.by_sigma[first + i] += part.scale * by_sigma[i];
    }
  };
  for (const auto& part : local_) add(*part, [&](std::size_t i) { return size[i] > 1e-10; });
  for (const auto& part : correction_)
    add(*part, [&](std::size_t i) { return size[i] > 1e-6 && sigma[first + i] > 1e-10; });
}

Functional::Values Functional::evaluate(const std::vector<double>& density,
                                        const std::vector<double>& sigma) const {
  const std::vector<double> nothing(density.size());
  Values values{nothing, nothing, nothing};
  const Kokkos::DefaultHostExecutionSpace host;
  Kokkos::parallel_for("psammos::scf::libxc",
                       Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(
                           host, 0, (density.size() + chunk - 1) / chunk),
                       [&](std::size_t job) {
                         evaluate(density, sigma, job * chunk,
                                  std::min(chunk, density.size() - job * chunk), values);
                       });
  host.fence();
  return values;
}

}  // namespace psammos::scf
