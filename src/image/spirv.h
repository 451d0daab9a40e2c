// The little that Weft reads of SPIR-V itself. A translator does the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::image {

/// In either byte order.
bool hasSpirvMagic(std::string_view bytes);

class SpirvModule {
public:
  /// Nothing unless `bytes` are whole words that start with a header.
  static std::optional<SpirvModule> parse(std::string_view bytes);

  /// In the host's byte order.
  std::string bytes() const;
  /// Requires no `fault`. The same program without what older translators refuse: null scalars, the
  /// declaration that it adds halves atomically, and what `lowerSpirv` removes.
  std::string forTranslator() const;
  /// Why this cannot be an OpenCL program for Weft; empty if it may be one.
  std::string fault() const;

  /// The size of a specialisation constant; zero if there is none with that id.
  size_t constantBytes(uint32_t id) const;
  /// Requires `constantBytes(id)` at `value`.
  void setConstant(uint32_t id, const void* value);

private:
  struct Instruction {
    uint32_t opcode;
    /// Where its operands start, and how many words they take.
    size_t start;
    size_t count;
  };
  struct Constant {
    Instruction definition;
    size_t bytes;
    bool isSigned;
  };

  std::vector<Constant> constantsWith(uint32_t id) const;
  /// The first with this opcode whose operand `index` is `value`, and that has `count` operands or more.
  const Instruction* find(uint32_t opcode, size_t count, size_t index, uint32_t value) const;

  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_;
  /// The word at which the instructions stop making sense; zero if they never do.
  size_t brokenAt_ = 0;
};

/// The path of the best `llvm-spirv` that is installed, or WEFT_SPIRV_TRANSLATOR; empty if there is none.
/// `compiler` is the path of weftc, which tells where Weft is installed.
std::string findSpirvTranslator(const std::string& compiler);
/// The newest SPIR-V that may be advertised with this translator is 1.this.
uint32_t newestSpirvMinor(const std::string& translator);
/// The version of OpenCL is 3.this, with a translator that may be empty. OpenCL 3.1 requires SPIR-V 1.4.
inline uint32_t openClMinorWith(const std::string& translator) {
  return !translator.empty() && newestSpirvMinor(translator) >= 4 ? 1 : 0;
}

} // namespace weft::image
