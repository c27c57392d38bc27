#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <psammos/core/text.hpp>
#include <system_error>
#include <utility>

namespace psammos {
namespace {

template <class Number>
std::optional<Number> parse(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [stop, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

char lower_letter(char c) { return 'A' <= c && c <= 'Z' ? char(c - 'A' + 'a') : c; }

std::string respelled_from_fortran(std::string_view text) {
  std::string respelled(text);
  if (const auto mark = text.find_first_of("dD"); mark != std::string_view::npos) {
    respelled[mark] = 'e';
  } else if (const auto sign = text.find_first_of("+-", 1);
             sign != std::string_view::npos && sign + 4 == text.size() && text.find('.') < sign &&
             lower_letter(text[sign - 1]) != 'e') {
    // Fortran drops the letter to make room for an exponent of three digits.
    respelled.insert(sign, 1, 'e');
  }
  return respelled;
}

void append_fields(std::string_view text, std::string_view separators,
                   std::vector<std::string_view>& fields) {
  // A table, since the searches of string_view make a call per character.
  std::array<bool, 256> table{};
  for (const unsigned char separator : separators) table[separator] = true;
  const auto separates = [&](unsigned char c) { return table[c]; };
  for (auto end = text.begin();;) {
    const auto begin = std::find_if_not(end, text.end(), separates);
    if (begin == text.end()) return;
    end = std::find_if(begin, text.end(), separates);
    fields.emplace_back(begin, end);
  }
}

std::unique_ptr<std::istream> open(const std::filesystem::path& file) {
  require(!std::filesystem::is_directory(file), "cannot read ", file.string(), ": it is a folder");
  auto in = std::make_unique<std::ifstream>(file, std::ios::binary);
  if (!*in) fail("cannot read ", file.string(), ": ", std::generic_category().message(errno));
  require(in->peek() != EOF || in->bad(), file.string(), " is empty");
  return in;
}

void require_text(std::string_view text, const std::string& name) {
  require(!text.contains('\0'), name,
          " holds zero bytes, so it is damaged, binary, compressed or UTF-16; save it as ASCII or "
          "UTF-8 text");
}

/// Reads until `text` has this size or more. Returns false at the end of the file.
bool read_more(std::istream& in, const std::string& name, std::size_t size, std::string& text) {
  constexpr std::size_t piece = 1 << 16;
  while (in && text.size() < size) {
    const std::size_t kept = text.size();
    text.resize(kept + piece);
    in.read(text.data() + kept, piece);
    require(!in.bad(), "cannot read ", name);
    text.resize(kept + in.gcount());
    require_text(std::string_view(text).substr(kept), name);
  }
  return bool(in);
}

/// Look-alikes of blanks, signs and digits cannot be told from them in a message.
const char* remark_on(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c > 127; })
             ? "; the line is not ASCII, and may hold a no-break space or a typographic minus"
             : "";
}

/// Of a streamed file. No line is longer.
constexpr std::size_t block_bytes = 1 << 20;

}  // namespace

std::optional<double> parse_real(std::string_view text) {
  auto value = parse<double>(text);
  if (!value) value = parse<double>(respelled_from_fortran(text));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse<std::int64_t>(text);
}

std::optional<bool> parse_logical(std::string_view text) {
  const auto words = split(text, " .");
  const std::string word = words.size() == 1 ? lower_case(words[0]) : "";
  if (word == "t" || word == "true") return true;
  if (word == "f" || word == "false") return false;
  return std::nullopt;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_letter(c);
  return lower;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower_letter(x) == lower_letter(y); });
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> fields;
  append_fields(text, separators, fields);
  return fields;
}

TextReader::TextReader(const std::filesystem::path& file) : name_(file.string()) {
  read_more(*open(file), name_, std::string::npos, text_);
}

TextReader::TextReader(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)) {
  require_text(text_, name_);
}

TextReader::TextReader(const std::filesystem::path& file, Streaming)
    : rest_(open(file)), name_(file.string()) {
  refill();
}

void TextReader::refill() {
  if (!rest_ || text_.size() - position_ > block_bytes) return;
  text_.erase(0, std::exchange(position_, 0));
  if (!read_more(*rest_, name_, 4 * block_bytes, text_)) rest_.reset();
}

bool TextReader::next_line() {
  fields_.clear();
  line_ = {};
  refill();
  // Files that were joined have one at the start of each.
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (std::string_view(text_).substr(position_).starts_with(byte_order_mark))
    position_ += byte_order_mark.size();
  if (position_ == text_.size()) return false;
  const std::string_view rest = std::string_view(text_).substr(position_);
  const auto end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
  line_ = rest.substr(0, end - rest.begin());
  const std::size_t line_end = rest.substr(line_.size()).starts_with("\r\n") ? 2 : 1;
  position_ = std::min(position_ + line_.size() + line_end, text_.size());
  ++line_number_;
  if (rest_ && line_.size() >= block_bytes) fail("the line is longer than ", block_bytes, " bytes");
  append_fields(line_, " \t", fields_);
  return true;
}

void TextReader::drop_comment(std::string_view comment_marks) {
  const auto mark =
      comment_marks.empty() ? std::string_view::npos : line_.find_first_of(comment_marks);
  if (mark == std::string_view::npos) return;
  line_ = line_.substr(0, mark);
  fields_ = split(line_);
}

bool TextReader::next_record(std::string_view comment_marks) {
  while (next_line()) {
    drop_comment(comment_marks);
    if (!fields_.empty()) return true;
  }
  return false;
}

void TextReader::expect_record(std::string_view what, std::string_view comment_marks) {
  if (!next_record(comment_marks)) fail("the file ends before ", what);
}

std::string_view TextReader::field(std::size_t index, std::string_view what) const {
  if (index >= fields_.size()) fail("the line ends before ", what, remark_on(line_));
  return fields_[index];
}

double TextReader::real(std::size_t index, std::string_view what) const {
  const auto value = parse_real(field(index, what));
  if (!value) fail(what, " must be a finite number, not '", fields_[index], "'", remark_on(line_));
  return *value;
}

int TextReader::integer(std::size_t index, std::string_view what, int lowest, int highest) const {
  return int(long_integer(index, what, lowest, highest));
}

std::int64_t TextReader::long_integer(std::size_t index, std::string_view what, std::int64_t lowest,
                                      std::int64_t highest) const {
  const auto value = parse_integer(field(index, what));
  if (!value || *value < lowest || *value > highest) {
    fail(what, " must be a whole number from ", lowest, " to ", highest, ", not '", fields_[index],
         "'", remark_on(line_));
  }
  return *value;
}

}  // namespace psammos
