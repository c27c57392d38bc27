#pragma once

#include <psammos/core/error.hpp>
#include <psammos/core/output_file.hpp>

#include "support/json_types.hpp"

namespace psammos::drivers {

/// Finds before the work what would stop its results from being saved, or cost an input.
inline void check_output(const std::filesystem::path& file,
                         const std::vector<std::filesystem::path>& inputs) {
  if (file.empty()) return;
  require(is_directory(absolute(file).parent_path()) && !is_directory(file), "cannot write ",
          file.string(), ": it is a folder, or its folder does not exist");
  std::error_code missing;
  for (const auto& input : inputs)
    require(!equivalent(file, input, missing), file.string(), " is also an input");
}

/// Bytes of names that are not UTF-8 become replacement characters.
inline std::string json_text(const nlohmann::ordered_json& json, int indent = -1) {
  return json.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace psammos::drivers
