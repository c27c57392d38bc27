#include "scf/input.hpp"

#include <algorithm>
#include <cstdlib>

#include "scf/bravais.hpp"
#include "scf/cards.hpp"
#include "scf/k_points.hpp"

namespace psammos::scf {
namespace {

/// These choose files, output or algorithms, or do nothing in a calculation without spin or motion.
constexpr std::string_view without_effect =
    "control/title control/verbosity control/prefix control/outdir control/wfcdir control/disk_io "
    "control/wf_collect control/restart_mode control/nstep control/iprint control/isave control/dt "
    "control/etot_conv_thr control/forc_conv_thr control/max_seconds control/memory "
    "system/starting_magnetization( system/starting_charge( system/use_all_frac system/la2f "
    "system/force_symmorphic electrons/diago electrons/startingpot electrons/startingwfc "
    "electrons/mixing_mode ions/ cell/";

constexpr std::string_view must_be_false =
    "control/tefield control/dipfield control/lelfield control/lberry control/gate control/lfcp "
    "control/trism control/lorbm system/noncolin system/lspinorb system/lda_plus_u system/london "
    "system/xdm system/nosym_evc electrons/tqr electrons/real_space electrons/tq_smoothing "
    "electrons/tbeta_smoothing";

constexpr std::pair<const char*, const char*> only_values[] = {
    {"control/calculation", "scf"},     {"system/nspin", "1"},
    {"system/assume_isolated", "none"}, {"system/vdw_corr", "none"},
    {"system/space_group", "0"},        {"system/constrained_magnetization", "none"}};

void refuse_other_physics(Namelists& lists) {
  for (const auto& [key, only] : only_values) {
    if (!equal_ignoring_case(lists.text(key).value_or(only), only))
      lists.fail(key, concat("is not supported; it must be ", only));
  }
  for (const std::string_view key : split(must_be_false)) {
    if (lists.logical(std::string(key)).value_or(false))
      lists.fail(std::string(key), "is not supported");
  }
}

void read_occupations(Namelists& lists, Input& input) {
  const std::string occupations = lower_case(lists.text("system/occupations").value_or("fixed"));
  const std::string name = lower_case(lists.text("system/smearing").value_or("gaussian"));
  const double width = rydberg * lists.real("system/degauss", 0, 100).value_or(0);
  if (occupations == "fixed") return;
  if (occupations != "smearing")
    lists.fail("system/occupations", "is not supported; use fixed or smearing");
  const std::pair<Smearing, std::string_view> names[] = {
      {Smearing::gaussian, "gaussian gauss"},
      {Smearing::methfessel_paxton, "methfessel-paxton m-p mp"},
      {Smearing::cold, "marzari-vanderbilt cold m-v mv"},
      {Smearing::fermi_dirac, "fermi-dirac f-d fd"}};
  for (const auto& [smearing, spellings] : names) {
    for (const std::string_view spelling : split(spellings)) {
      if (spelling == name) input.smearing = smearing;
    }
  }
  if (input.smearing == Smearing::none)
    lists.fail("system/smearing", "is none of gaussian, mp, mv and fd");
  if (width == 0) lists.fail("system/degauss", "to be positive with smearing");
  input.smearing_width = width;
}

Index3 read_grid(Namelists& lists, const char* suffix) {
  Index3 grid{};
  for (int axis = 0; axis < 3; ++axis)
    grid[axis] = lists.integer(concat("system/nr", axis + 1, suffix), 0, 2048).value_or(0);
  const bool is_whole = !std::ranges::contains(grid, 0);
  for (int axis = 0; axis < 3; ++axis) {
    if (grid[axis] > 0 && !is_whole)
      lists.fail(concat("system/nr", axis + 1, suffix),
                 "needs the other two lengths, or pw.x ignores it");
  }
  return grid;
}

void read_settings(Namelists& lists, Input& input) {
  if (!lists.has("system/ecutwfc")) lists.fail("system/ecutwfc", "");
  const double wave_cutoff = lists.real("system/ecutwfc", 1e-3, 1e4).value_or(0);
  input.wave_cutoff = rydberg * wave_cutoff;
  input.density_cutoff =
      rydberg *
      lists.real("system/ecutrho", 4 * wave_cutoff * (1 - 1e-9), 1e5).value_or(4 * wave_cutoff);
  input.dense_grid = read_grid(lists, "");
  input.smooth_grid = read_grid(lists, "s");
  if (!input.has_smooth_grid() && input.smooth_grid[0] > 0 &&
      !std::equal(input.smooth_grid.begin(), input.smooth_grid.end(), input.dense_grid.begin()))
    lists.fail("system/nr1s", "needs an ecutrho above 4 ecutwfc, or the same nr1 to nr3");
  input.bands = lists.integer("system/nbnd", 0, 8192).value_or(0);
  input.functional = lists.text("system/input_dft").value_or("");
  if (equal_ignoring_case(input.functional, "none")) input.functional.clear();
  input.charge = lists.real("system/tot_charge", -1e3, 1e3).value_or(0);
  read_occupations(lists, input);
  input.threshold = rydberg * lists.real("electrons/conv_thr", 0, 1e3).value_or(1e-6);
  input.max_iterations = lists.integer("electrons/electron_maxstep", 1, 1000000).value_or(100);
  input.must_converge = lists.logical("electrons/scf_must_converge").value_or(true);
  input.accurate_empty_bands = lists.logical("electrons/diago_full_acc").value_or(false);
  input.mixing = lists.real("electrons/mixing_beta", 1e-4, 2).value_or(0.7);
  input.mixing_history = lists.integer("electrons/mixing_ndim", 1, 100).value_or(8);
  input.forces = lists.logical("control/tprnfor").value_or(false);
  input.stress = lists.logical("control/tstress").value_or(false);
}

std::filesystem::path pseudo_folder(Namelists& lists) {
  if (const auto given = lists.text("control/pseudo_dir")) return *given;
  if (const char* shared = std::getenv("ESPRESSO_PSEUDO")) return shared;
  const char* home = std::getenv("HOME");
  return std::filesystem::path(home != nullptr ? home : "") / "espresso" / "pseudo";
}

/// Leaves `text` on the first card. Any title is passed over.
Namelists read_namelists(TextReader& text) {
  Namelists lists(text.name());
  while (text.next_line()) {
    const char first = text.fields().empty() ? '!' : text.fields().front().front();
    if (first == '!' || first == '#') continue;
    if (first == '&') {
      lists.read(text);
    } else if (lists.has_list("system")) {
      break;
    } else if (!lists.empty()) {
      text.fail("'", text.fields().front(), "' stands where &SYSTEM should be");
    } else if (text.drop_comment("!"); text.fields().back().ends_with('/') ||
                                       equal_ignoring_case(text.fields().back(), "$end")) {
      text.fail("this ends a namelist, but no line before it starts with '&'");
    }
  }
  require(!lists.empty(), text.name(), " is not a pw.x input: it has no namelist");
  return lists;
}

}  // namespace

Input read_input(const std::filesystem::path& file) {
  TextReader text(file);
  Namelists lists = read_namelists(text);
  refuse_other_physics(lists);
  Input input;
  read_settings(lists, input);
  const Bravais bravais = read_bravais(lists);
  const std::filesystem::path folder = pseudo_folder(lists);
  for (const char* key : {"system/nat", "system/ntyp"}) {
    if (!lists.has(key)) lists.fail(key, "");
  }
  const Counts counts{lists.integer("system/nat", 1, 100000).value_or(0),
                      lists.integer("system/ntyp", 1, 1000).value_or(0)};
  const bool as_listed = lists.logical("system/nosym").value_or(false);
  const bool time_reversal = !lists.logical("system/noinv").value_or(false);
  for (const std::string_view prefix : split(without_effect)) lists.take_all(std::string(prefix));
  for (const std::string& key : lists.untaken()) lists.fail(key, "is not supported");

  const KPointCard card = read_cards(text, counts, bravais, input);
  for (auto& path : input.pseudopotentials) path = folder / path;
  input.gamma_only = card.list.empty() && card.mesh[0] == 0;
  input.k_points = input.gamma_only ? std::vector<KPoint>{{{}, 2}}
                   : card.list.empty()
                       ? make_mesh(input.cell, card.mesh, card.shifts, time_reversal)
                       : card.list;
  if (!as_listed) input.k_points = unfold(input.cell, input.k_points, text.name());
  return input;
}

}  // namespace psammos::scf
