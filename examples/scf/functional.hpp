// Exchange and correlation at single points, through libxc and so on the host.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace psammos::scf {

/// "PZ", "PW", "PBE" or "PBESOL", from any of pw.x's spellings. `source` is for the error.
std::string functional_named(const std::string& spelling, const std::string& source);

class Functional {
 public:
  /// By point. sigma is the square of the gradient.
  struct Values {
    std::vector<double> energy;
    std::vector<double> by_density;
    std::vector<double> by_sigma;
  };

  /// Takes a result of `functional_named`.
  explicit Functional(const std::string& name);

  const std::string& name() const { return name_; }
  bool has_gradient() const { return gga_exchange_ != nullptr; }

  /// With pw.x's treatment of small and negative densities.
  Values evaluate(const std::vector<double>& density, const std::vector<double>& sigma) const;

 private:
  struct Part;

  void evaluate(const std::vector<double>& density, const std::vector<double>& sigma,
                std::size_t first, std::size_t count, Values& values) const;

  std::string name_;
  std::shared_ptr<const Part> exchange_;
  std::shared_ptr<const Part> correlation_;
  std::shared_ptr<const Part> gga_exchange_;
  std::shared_ptr<const Part> gga_correlation_;
  std::shared_ptr<const Part> lda_within_gga_;
};

}  // namespace psammos::scf
