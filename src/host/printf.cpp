#include "host/printf.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <string>

namespace weft::host {
namespace {

using Kind = abi::PrintfArgument::Kind;

void expect(bool condition) {
  if (!condition) throw std::invalid_argument("printf");
}

/// While this lives, the thread's decimal point is a full stop, whatever the application has chosen.
class PlainLocale {
public:
  PlainLocale() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    saved_ = uselocale(plain);
  }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { uselocale(saved_); }

private:
  locale_t saved_;
};

int64_t signExtend(uint64_t word, unsigned bits) {
  return static_cast<int64_t>(word << (64 - bits)) >> (64 - bits);
}

/// Reads `%[flags][width][.precision][vector][length]conversion`, and has the C library print each element.
class Formatter {
public:
  Formatter(std::string_view format, std::span<const abi::PrintfArgument> arguments, const uint64_t* words)
      : rest_(format), arguments_(arguments), words_(words) {}

  std::string run() && {
    while (!rest_.empty()) {
      if (consume("%%"))
        text_ += '%';
      else if (consume("%"))
        convert();
      else
        text_ += take(rest_.find('%'));
    }
    return std::move(text_);
  }

private:
  std::string_view take(size_t length) {
    std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view takeAll(std::string_view characters) { return take(rest_.find_first_not_of(characters)); }

  bool consume(std::string_view prefix) { return rest_.starts_with(prefix) && !take(prefix.size()).empty(); }

  std::pair<abi::PrintfArgument, std::span<const uint64_t>> nextArgument() {
    expect(!arguments_.empty());
    abi::PrintfArgument argument = arguments_.front();
    arguments_ = arguments_.subspan(1);
    words_ += argument.count;
    return {argument, {words_ - argument.count, words_}};
  }

  /// A width or a precision, which `*` takes from the arguments.
  std::string number() {
    if (!consume("*")) return std::string(takeAll("0123456789"));
    auto [argument, words] = nextArgument();
    expect(argument.kind == Kind::Integer && argument.count == 1);
    int64_t value = signExtend(words[0], 32);
    return value == 0 ? "" : std::to_string(value);
  }

  unsigned vectorSize() {
    if (!consume("v")) return 1;
    std::string_view digits = takeAll("0123456789");
    unsigned size = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), size);
    expect(size > 1);
    return size;
  }

  /// The size that a length modifier names, or zero.
  unsigned lengthBits() {
    if (consume("hh")) return 8;
    if (consume("hl")) return 32;
    if (consume("h")) return 16;
    return consume("ll") || consume("l") || consume("z") || consume("t") || consume("j") ? 64 : 0;
  }

  void convert() {
    std::string prefix = "%";
    prefix += takeAll("-+ #0");
    prefix += number();
    if (consume("."))
      if (std::string precision = number(); !precision.starts_with('-')) prefix += '.' + precision;
    unsigned size = vectorSize();
    unsigned bits = lengthBits();
    expect(!rest_.empty());
    char conversion = take(1)[0];

    auto [argument, words] = nextArgument();
    expect(argument.count == size);
    // A vector's elements are not promoted, so without a modifier they have the size of their type.
    if (bits == 0) bits = size == 1 ? 32 : argument.bits;
    for (const uint64_t& word : words) {
      if (&word != words.data()) text_ += ',';
      convertElement(prefix, conversion, argument.kind, std::min<unsigned>(bits, argument.bits), word);
    }
  }

  void convertElement(const std::string& prefix, char conversion, Kind kind, unsigned bits, uint64_t word) {
    auto is = [&](std::string_view conversions) { return conversions.find(conversion) != conversions.npos; };
    bool isWhole = kind == Kind::Integer || kind == Kind::Pointer;
    if (is("di") && isWhole)
      append(prefix + "ld", signExtend(word, bits));
    else if (is("ouxX") && isWhole)
      append(prefix + 'l' + conversion, word & ~uint64_t{0} >> (64 - bits));
    else if (is("fFeEgGaA") && kind == Kind::Float)
      append(prefix + conversion, std::bit_cast<double>(word));
    else if (is("c") && kind == Kind::Integer)
      append(prefix + 'c', static_cast<int>(word));
    else if (is("p") ? isWhole : is("s") && kind == Kind::Pointer)
      append(prefix + conversion, std::bit_cast<const char*>(word));
    else
      expect(false);
  }

  template <class T>
  void append(const std::string& format, T value) {
    int length = std::snprintf(nullptr, 0, format.c_str(), value);
    expect(length >= 0);
    size_t start = text_.size();
    text_.resize(start + length);
    std::snprintf(&text_[start], static_cast<size_t>(length) + 1, format.c_str(), value);
  }

  std::string_view rest_;
  std::span<const abi::PrintfArgument> arguments_;
  const uint64_t* words_;
  std::string text_;
};

} // namespace

int printForKernel(const char* format, const abi::PrintfArgument* arguments, uint32_t count,
                   const uint64_t* words) noexcept try {
  expect(format != nullptr);
  PlainLocale locale;
  std::string text = Formatter(format, {arguments, count & ~abi::isAssertion}, words).run();
  if (count & abi::isAssertion) {
    std::fputs(text.c_str(), stderr);
    std::abort();
  }
  return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0 ? 0 : -1;
} catch (const std::exception&) {
  return -1;
}

} // namespace weft::host
