// A projector is a real table that its species shares, times a power of i and its atom's phase.
#pragma once

#include <psammos/planewave/hamiltonian.hpp>

namespace psammos::planewave::detail {

/// (4 pi / sqrt(volume)) form(|q|) Y_lm(q), and its gradient in q.
struct Form {
  double value;
  Vector3 gradient;
};

struct AtomEntry {
  Vector3 position;
  int first_form;
  int count;
  int first_projector;
  std::int64_t first_coupling;
};

/// Whole atoms.
struct Chunk {
  int first_atom;
  int atoms;
  int first_projector;
  int projectors;
};

struct ProjectorTables {
  /// Throws if the atoms are not valid, or a table does not reach the longest wave vector.
  ProjectorTables(const ExecutionSpace& space, const PlaneWaves& waves, const Atoms& input);

  /// exp(-i q . position)
  KOKKOS_FUNCTION Complex<double> phase(const AtomEntry& atom, std::int64_t g) const {
    const double angle = dot(wave_vectors(g), atom.position);
    return {std::cos(angle), -std::sin(angle)};
  }

  KOKKOS_FUNCTION Complex<double> times_power_of_minus_i(int form,
                                                         const Complex<double>& value) const {
    const int l = angular_momenta(form);
    const Complex<double> turned =
        l % 2 == 0 ? value : Complex<double>(value.imag(), -value.real());
    return l % 4 < 2 ? turned : -turned;
  }

  KOKKOS_FUNCTION const Form& form_at(int form, std::int64_t g) const {
    return forms(form * std::int64_t(wave_vectors.size()) + g);
  }

  DeviceArray<const Vector3> wave_vectors;
  DeviceArray<const AtomEntry> atoms;
  DeviceArray<const int> atom_of_projector;
  DeviceArray<const int> angular_momenta;
  DeviceArray<const Form> forms;
};

}  // namespace psammos::planewave::detail
