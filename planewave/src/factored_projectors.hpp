// The projectors on a CPU, never stored. The atom's phase goes on the bands, which leaves a product
// with the species' real table: 60% of the arithmetic of a matrix product.
#pragma once

#include "projector_tables.hpp"
#include "wave_space.hpp"

namespace psammos::planewave::detail {

class FactoredProjectors {
 public:
  using Value = Complex<double>;

  /// Plane waves are taken in blocks of this many, whose bands stay in the first cache.
  static constexpr int block = 64;

  FactoredProjectors(const ExecutionSpace& space, const ProjectorTables& tables,
                     const WaveSpace<double>& wave_space, int most_projectors);

  /// `phases` has room for each atom of the chunk, with the rows rounded up to whole blocks.
  void make_phases(const ExecutionSpace& space, const Chunk& chunk, Value* phases) const;

  /// projections = beta^H psi, on this rank. Both take the projections as real numbers, with the
  /// imaginary parts in rows of their own unless the storage is Gamma-only.
  void project(const ExecutionSpace& space, const Chunk& chunk, const Value* phases,
               Columns<const Value> psi, Columns<double> projections) const;

  /// result += beta mixed
  void add(const ExecutionSpace& space, const Chunk& chunk, const Value* phases,
           Columns<double> mixed, Columns<Value> result) const;

 private:
  /// Forms of one species whose l are all even or all odd, so that they share a power of i.
  struct Group {
    int count = 0;
    bool odd = false;
  };
  struct Job;

  void group_forms(int first, int count);
  template <class Body>
  void for_each_job(const ExecutionSpace& space, const char* label, const Chunk& chunk,
                    std::int64_t bands, const Body& body) const;
  template <class Body>
  void for_each_group(const Job& job, const Value* phases, std::int64_t block_index, int first_atom,
                      int end_atom, const Body& body) const;
  /// Calls body(coefficient of the job, element of the matrix).
  template <class Body>
  void for_each_coefficient(const Job& job, int first_atom, int end_atom, Columns<double> matrix,
                            const Body& body) const;

  ProjectorTables tables_;
  WaveSpace<double> wave_space_;
  std::int64_t blocks_;
  /// Slots are a species' forms, ordered by group. A group is found at its first slot.
  std::vector<Group> groups_;
  std::vector<int> form_in_slot_;
  /// [block][group][plane wave][slot]
  DeviceArray<double> forms_;
  /// [worker][slot][2 packs]
  DeviceArray<double> coefficients_;
};

}  // namespace psammos::planewave::detail
