// What the drivers' main functions share.
#pragma once

#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <psammos/core/version.hpp>

namespace psammos::drivers {

/// Kokkos starts only for real work, so that --help answers at once.
inline std::function<void()> with_kokkos(std::function<void()> work) {
  return [work = std::move(work)] {
    // Kokkos would otherwise lecture on thread binding at every start.
    setenv("KOKKOS_DISABLE_WARNINGS", "TRUE", 0);
    const Kokkos::ScopeGuard kokkos;
    work();
  };
}

/// Runs the one subcommand that the arguments name, of those that `add_commands` adds. A failure
/// prints one line.
template <class AddCommands>
int run_command_line(int argc, char** argv, const char* name, const char* purpose,
                     const AddCommands& add_commands) noexcept {
  try {
    CLI::App app(purpose, name);
    app.set_version_flag("--version", version());
    app.require_subcommand(1);
    add_commands(app);
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app.exit(request);
    }
    return EXIT_SUCCESS;
  } catch (const CLI::ParseError& error) {
    std::fprintf(stderr, "%s: %s (see --help)\n", name, error.what());
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", name, error.what());
  }
  return EXIT_FAILURE;
}

}  // namespace psammos::drivers
