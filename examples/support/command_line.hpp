// What the drivers' main functions share.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <psammos/core/error.hpp>
#include <psammos/core/version.hpp>

#include "support/runtime.hpp"

namespace psammos::drivers {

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
    require(std::fflush(stdout) == 0 && std::ferror(stdout) == 0,
            "cannot write the standard output");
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
