#include <array>
#include <bit>
#include <cerrno>
#include <fstream>
#include <psammos/core/output_file.hpp>
#include <psammos/grid/recording.hpp>

namespace psammos::grid {
namespace {

static_assert(std::endian::native == std::endian::little, "recordings are little-endian");

constexpr std::string_view magic = "PSAMGRID";
constexpr std::int32_t format_version = 1;
/// In a matrix or a grid. A recording without inputs only claims their sizes.
constexpr std::int64_t most_values = std::int64_t{1} << 36;

/// The format, stated once for reading and writing: calls archive(part) for each part in order.
template <class Archive, class Value>
void describe(Archive& archive, Value& value) {
  const auto parts = [&](auto&... part) { (archive(part), ...); };
  using Type = std::remove_const_t<Value>;
  if constexpr (std::is_same_v<Type, Recording>) {
    parts(value.list, value.density, value.potential);
  } else if constexpr (std::is_same_v<Type, TaskList>) {
    parts(value.positions, value.kinds, value.basis_sets, value.levels, value.block_offsets,
          value.tasks);
  } else if constexpr (std::is_same_v<Type, BasisSet>) {
    parts(value.function_count, value.sets);
  } else if constexpr (std::is_same_v<Type, ShellSet>) {
    parts(value.l_min, value.l_max, value.first_function, value.function_count, value.exponents,
          value.contraction);
  } else if constexpr (std::is_same_v<Type, Level>) {
    parts(value.points, value.local_points, value.shift, value.border, value.step);
  } else if constexpr (std::is_same_v<Type, Task>) {
    parts(value.level, value.block, value.atom_a, value.atom_b, value.set_a, value.set_b,
          value.primitive_a, value.primitive_b, value.border_mask, value.radius, value.separation);
  } else {
    parts(value[0], value[1], value[2]);
  }
}

class Writer {
 public:
  explicit Writer(std::ostream& out) : out_(out) {}

  template <class Value>
  void operator()(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      out_.write(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      describe(*this, value);
    }
  }

  template <class Item>
  void operator()(const std::vector<Item>& items) {
    (*this)(std::uint64_t{items.size()});
    for (const Item& item : items) (*this)(item);
  }

 private:
  std::ostream& out_;
};

class Reader {
 public:
  Reader(std::istream& in, std::uint64_t bytes) : in_(in), bytes_left_(bytes) {}

  template <class Value>
  void operator()(Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      const bool read = bool(in_.read(reinterpret_cast<char*>(&value), sizeof value));
      require(read, "the file is cut short");
      bytes_left_ -= sizeof value;
    } else {
      describe(*this, value);
    }
  }

  template <class Item>
  void operator()(std::vector<Item>& items) {
    std::uint64_t count = 0;
    (*this)(count);
    // No item takes less than a quarter of its size in memory, so this bounds the allocation.
    require(count <= bytes_left_ / (sizeof(Item) / 4), "the file is cut short: it claims ", count,
            " items where ", bytes_left_, " bytes are left");
    items.resize(count);
    for (Item& item : items) (*this)(item);
  }

  std::uint64_t bytes_left() const { return bytes_left_; }

 private:
  std::istream& in_;
  std::uint64_t bytes_left_;
};

bool read_magic(std::istream& in) {
  std::array<char, magic.size()> start{};
  return in.read(start.data(), start.size()) &&
         std::string_view(start.data(), start.size()) == magic;
}

void check_contents(const Recording& recording) {
  const std::int64_t size = matrix_size(checked_blocks(recording.list));
  require(size <= most_values, "the matrix has ", size, " elements, more than ", most_values);
  const auto& levels = recording.list.levels;
  for (const Level& level : levels) {
    require(level.local_size() <= most_values, "a level has ", level.local_size(),
            " points, more than ", most_values);
  }
  require(recording.density.empty() || std::int64_t(recording.density.size()) == size,
          "density has ", recording.density.size(), " elements, not ", size);
  if (recording.potential.empty()) return;
  require(recording.potential.size() == levels.size(),
          "potential does not have one grid per level");
  for (std::size_t l = 0; l < levels.size(); ++l) {
    require(std::int64_t(recording.potential[l].size()) == levels[l].local_size(), "potential[", l,
            "] does not have the size of its level");
  }
}

}  // namespace

void write_recording(const std::filesystem::path& file, const Recording& recording) {
  check_contents(recording);
  write_file(file, [&](std::ostream& out) {
    out << magic;
    Writer write(out);
    write(format_version);
    write(recording);
  });
}

Recording read_recording(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) fail("cannot read ", file.string(), ": ", std::generic_category().message(errno));
  require(read_magic(in), file.string(), " is not a psammos recording");
  try {
    Reader read(in, std::filesystem::file_size(file) - magic.size());
    std::int32_t version = 0;
    read(version);
    require(version == format_version, "the recording has format version ", version,
            "; this psammos reads version ", format_version);
    Recording recording;
    read(recording);
    require(read.bytes_left() == 0, read.bytes_left(), " stray bytes follow the recording");
    check_contents(recording);
    return recording;
  } catch (const Error& error) {
    fail(file.string(), ": ", error.what());
  }
}

bool is_recording(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  return read_magic(in);
}

}  // namespace psammos::grid
