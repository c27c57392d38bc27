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
  struct Values {
    double per_electron[chunk];
    double by_density[chunk];
    double by_sigma[chunk];
  };

  explicit Part(int number) {
    require(xc_func_init(&handle, number, XC_UNPOLARIZED) == 0, "libxc has no functional ", number);
  }
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  ~Part() { xc_func_end(&handle); }

  /// An LDA takes no sigma.
  Values at(std::size_t count, const double* density, const double* sigma = nullptr) const {
    Values values{};
    sigma == nullptr
        ? xc_lda_exc_vxc(&handle, count, density, values.per_electron, values.by_density)
        : xc_gga_exc_vxc(&handle, count, density, sigma, values.per_electron, values.by_density,
                         values.by_sigma);
    return values;
  }

  xc_func_type handle{};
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

Functional::Functional(const std::string& name)
    : name_(name),
      exchange_(std::make_shared<Part>(XC_LDA_X)),
      correlation_(std::make_shared<Part>(name == "PZ" ? XC_LDA_C_PZ : XC_LDA_C_PW)) {
  if (!name.starts_with("PBE")) return;
  gga_exchange_ = std::make_shared<Part>(name == "PBE" ? XC_GGA_X_PBE : XC_GGA_X_PBE_SOL);
  gga_correlation_ = std::make_shared<Part>(name == "PBE" ? XC_GGA_C_PBE : XC_GGA_C_PBE_SOL);
  lda_within_gga_ = std::make_shared<Part>(XC_LDA_C_PW_MOD);
}

void Functional::evaluate(const std::vector<double>& density, const std::vector<double>& sigma,
                          std::size_t first, std::size_t count, Values& values) const {
  double n[chunk] = {};
  for (std::size_t i = 0; i < count; ++i) n[i] = std::abs(density[first + i]);
  const Part::Values x = exchange_->at(count, n);
  const Part::Values c = correlation_->at(count, n);
  for (std::size_t i = 0; i < count; ++i) {
    if (n[i] <= 1e-10) continue;
    values.energy[first + i] = (x.per_electron[i] + c.per_electron[i]) * density[first + i];
    values.by_density[first + i] = x.by_density[i] + c.by_density[i];
  }
  if (!has_gradient()) return;

  const Part::Values gga_x = gga_exchange_->at(count, n, &sigma[first]);
  const Part::Values gga_c = gga_correlation_->at(count, n, &sigma[first]);
  const Part::Values inner = lda_within_gga_->at(count, n);
  for (std::size_t i = 0; i < count; ++i) {
    if (n[i] <= 1e-6 || sigma[first + i] <= 1e-10) continue;
    const double h = gga_c.per_electron[i] - inner.per_electron[i];
    const double h_potential = gga_c.by_density[i] - inner.by_density[i];
    // PBE's term H depends on the reduced gradient and on the LDA's energy, whose constants have
    // fewer digits in pw.x than in libxc. That is worth 2e-8 Ry per electron, so H is moved to the
    // density at which libxc's LDA has pw.x's value.
    const double shift =
        (c.per_electron[i] - inner.per_electron[i]) / (inner.by_density[i] - inner.per_electron[i]);
    const double moved_h =
        h + shift * (h_potential - h + 7.0 / 3 * sigma[first + i] * gga_c.by_sigma[i] / n[i]);
    values.energy[first + i] +=
        (gga_x.per_electron[i] - x.per_electron[i] + moved_h) * density[first + i];
    values.by_density[first + i] += gga_x.by_density[i] - x.by_density[i] + h_potential;
    values.by_sigma[first + i] = gga_x.by_sigma[i] + gga_c.by_sigma[i];
  }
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
