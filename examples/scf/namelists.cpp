#include "scf/namelists.hpp"

#include <algorithm>

namespace psammos::scf {
namespace {

struct Token {
  enum Kind { end_of_line, comma, key, value, slash } kind;
  std::string text{};
};

std::string quoted_text(const TextReader& text, std::string_view& rest) {
  const char quote = rest.front();
  std::string result;
  do {
    const std::size_t end = rest.find(quote, 1);
    if (end == std::string_view::npos) text.fail("a quotation mark is not closed");
    // A doubled mark stands for itself.
    result += rest.substr(1, end - (rest.substr(end + 1).starts_with(quote) ? 0 : 1));
    rest.remove_prefix(end + 1);
  } while (rest.starts_with(quote));
  return result.erase(result.find_last_not_of(' ') + 1);
}

void skip(std::string_view& rest, std::string_view characters) {
  rest.remove_prefix(std::min(rest.find_first_not_of(characters), rest.size()));
}

Token next_token(const TextReader& text, std::string_view& rest) {
  skip(rest, " \t");
  if (rest.starts_with(',')) {
    rest.remove_prefix(1);
    return {Token::comma};
  }
  if (rest.empty() || rest.front() == '!' || rest.front() == '#') return {Token::end_of_line};
  if (rest.front() == '\'' || rest.front() == '"') return {Token::value, quoted_text(text, rest)};
  std::string word(rest.substr(0, std::max<std::size_t>(1, rest.find_first_of(" \t,=/!("))));
  rest.remove_prefix(word.size());
  if (std::ranges::any_of(word, [](unsigned char c) { return c > 127; }))
    text.fail("'", word, "' is not ASCII; it may hold a no-break space or a curly quotation mark");
  if (parse_integer(word) && rest.starts_with(',') && parse_integer(rest.substr(1, 1)))
    text.fail("a comma after ", word,
              " may stand for a decimal point; write a point, or add a blank");
  if (word == "/" || equal_ignoring_case(word, "&end")) return {Token::slash};
  if (word.front() == '&') text.fail("the namelist before ", word, " is not closed with a slash");
  skip(rest, " \t");
  if (rest.starts_with('(')) {
    const std::string_view index = rest.substr(0, rest.find(')') + 1);
    if (index.empty()) text.fail("a bracket is not closed");
    for (const std::string_view part : split(index)) word += part;
    rest.remove_prefix(index.size());
    skip(rest, " \t");
  }
  if (!rest.starts_with('=')) return {Token::value, word};
  rest.remove_prefix(1);
  return {Token::key, lower_case(word)};
}

}  // namespace

void Namelists::read(TextReader& text) {
  std::string_view rest = text.line().substr(text.line().find('&') + 1);
  const std::string name = lower_case(rest.substr(0, rest.find_first_of(" \t,/!")));
  rest.remove_prefix(name.size());
  if (has_list(name)) text.fail('&', name, " comes twice");
  names_.push_back(name);
  std::string key;
  int values = 1;
  int commas = 0;
  while (true) {
    const Token token = next_token(text, rest);
    if (token.kind == Token::end_of_line) {
      if (!text.next_line()) text.fail('&', name, " is not closed with a slash");
      rest = text.line();
    } else if (token.kind == Token::comma) {
      ++commas;
    } else if (token.kind == Token::value) {
      if (key.empty()) text.fail("'", token.text, "' is not of the form name = value");
      if (commas > values) text.fail("an empty value stands before '", token.text, "'");
      commas = values;
      assign(text, key, values++, token.text);
    } else if (values == 0) {
      text.fail(key.substr(name.size() + 1), " has no value");
    } else if (token.kind == Token::key) {
      key = name + '/' + token.text;
      values = commas = 0;
    } else {
      break;
    }
  }
  skip(rest, " \t,");
  if (next_token(text, rest).kind != Token::end_of_line)
    text.fail("text follows the slash that ends &", name, "; a path needs quotation marks");
}

bool Namelists::has_list(const std::string& name) const {
  return std::ranges::contains(names_, name);
}

void Namelists::assign(const TextReader& text, std::string& key, int position,
                       const std::string& value) {
  // The one array that is read may be given as a list.
  const std::string array = "system/celldm";
  if (key == array) key += "(1)";
  if (position > 0 && (!key.starts_with(array) || key.size() != array.size() + 3)) {
    text.fail("'", value, "' follows the value of ", key.substr(key.find('/') + 1),
              "; a slash or an '=' may be missing, or a comma stands for a decimal point");
  }
  if (position > 0) ++key[array.size() + 1];
  entries_[key] = {value, text.place()};
}

std::optional<std::string> Namelists::text(const std::string& key) {
  if (!has(key)) return {};
  taken_.insert(key);
  return entries_[key].value;
}

std::optional<double> Namelists::real(const std::string& key, double lowest, double highest) {
  if (!has(key)) return {};
  const auto value = parse_real(text(key).value_or(""));
  if (!value || *value < lowest || *value > highest)
    fail(key, concat("must be a number from ", lowest, " to ", highest));
  return value;
}

std::optional<int> Namelists::integer(const std::string& key, int lowest, int highest) {
  if (!has(key)) return {};
  const auto value = parse_integer(text(key).value_or(""));
  if (!value || *value < lowest || *value > highest)
    fail(key, concat("must be a whole number from ", lowest, " to ", highest));
  return int(*value);
}

std::optional<bool> Namelists::logical(const std::string& key) {
  if (!has(key)) return {};
  const auto value = parse_logical(text(key).value_or(""));
  if (!value) fail(key, "must be .true. or .false.");
  return value;
}

void Namelists::take_all(const std::string& prefix) {
  for (const auto& entry : entries_) {
    if (entry.first.starts_with(prefix)) taken_.insert(entry.first);
  }
}

std::vector<std::string> Namelists::untaken() const {
  std::vector<std::string> keys;
  for (const auto& entry : entries_) {
    if (!taken_.contains(entry.first)) keys.push_back(entry.first);
  }
  return keys;
}

void Namelists::fail(const std::string& key, const std::string& message) const {
  const std::size_t slash = key.find('/');
  if (!has(key))
    psammos::fail(file_, ": &", key.substr(0, slash), " needs ", key.substr(slash + 1),
                  message.empty() ? "" : " ", message);
  const Entry& entry = entries_.at(key);
  psammos::fail(entry.place, ": ", key.substr(slash + 1), " = ", entry.value, " in &",
                key.substr(0, slash), ' ', message);
}

}  // namespace psammos::scf
