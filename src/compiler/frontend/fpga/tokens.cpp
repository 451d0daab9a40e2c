#include "compiler/frontend/fpga/tokens.h"

#include "compiler/frontend/diagnose.h"
#include "compiler/frontend/source_limits.h"

#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace weft::compiler::fpga {
namespace {

constexpr llvm::StringLiteral loopPragmas[] = {"ivdep",
                                               "ii",
                                               "II",
                                               "loop_coalesce",
                                               "disable_loop_pipelining",
                                               "nofusion",
                                               "loop_fuse",
                                               "max_concurrency",
                                               "max_interleaving",
                                               "speculated_iterations"};

bool isNamed(const Token& token, StringRef name) {
  return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == name;
}

/// Sees each token on its way to the parser.
class Watcher : public PPCallbacks {
public:
  Watcher(CompilerInstance& instance, bool isForFpga, Declarations& declarations)
      : instance(instance), isForFpga(isForFpga), declarations(declarations) {
    previous.startToken();
  }

  void PragmaOpenCLExtension(SourceLocation where, const IdentifierInfo* name, SourceLocation,
                             unsigned isEnabled) override {
    if (!isForFpga && isEnabled == 1 &&
        (name->isStr("cl_intel_channels") || name->isStr("cl_altera_channels")))
      refuseChannels(where);
  }

  void addPragma(StringRef name, std::string arguments) {
    // This one stands before a block.
    if (name != "loop_fuse") pendingPragmas.push_back({name.lower(), std::move(arguments), {}});
  }

  void see(Token& token) {
    if (token.isAnnotation()) return;
    if (!pendingPragmas.empty()) placePragmas(token);
    respellBlocking(token);
    respellBitInt(token);
    // Before OpenCL C 2.0, the word is a keyword only until the parser first meets it.
    bool followsPipe = previous.is(tok::kw_pipe) || isNamed(previous, "pipe");
    declarations.needsPipes |= braces == 0 && followsPipe && token.getIdentifierInfo();
    if (isForFpga)
      allowLocalVariables(token);
    else if (braces == 0 && isNamed(previous, "channel"))
      checkChannel(token);
    braces += token.is(tok::l_brace) - token.is(tok::r_brace);
    parentheses += token.is(tok::l_paren) - token.is(tok::r_paren);
    wasTag = previous.isOneOf(tok::kw_struct, tok::kw_union, tok::kw_enum, tok::kw_class);
    previous = token;
  }

private:
  void refuseChannels(SourceLocation where) {
    // Fatal, since each use of a channel would be one more error.
    diagnose(instance.getDiagnostics(), where, "channels exist " + needsFpga, DiagnosticsEngine::Fatal);
  }

  /// `token` follows the word `channel`. Only a type's name can be followed by another word.
  void checkChannel(const Token& token) {
    if (wasTag || !token.getIdentifierInfo() || token.isOneOf(tok::kw___attribute, tok::kw_asm) ||
        instance.getLangOpts().CPlusPlus)
      return;
    Sema& sema = instance.getSema();
    if (!sema.LookupSingleName(sema.TUScope, previous.getIdentifierInfo(), {}, Sema::LookupOrdinaryName))
      refuseChannels(previous.getLocation());
  }

  void placePragmas(const Token& token) {
    if (token.isOneOf(tok::kw_for, tok::kw_while, tok::kw_do)) {
      PresumedLoc start = instance.getSourceManager().getPresumedLoc(token.getLocation());
      for (const Declarations::LoopPragma& pragma : pendingPragmas)
        declarations.loopPragmas.push_back(
            {pragma.name, pragma.arguments, start.getFilename(), start.getLine(), start.getColumn()});
    } else if (!token.isOneOf(tok::semi, tok::l_brace)) {
      // An attribute or a label may come first.
      return;
    }
    pendingPragmas.clear();
  }

  /// Clang has an attribute `blocking` of its own.
  void respellBlocking(Token& token) {
    if (token.is(tok::kw___attribute)) attributeLevel = parentheses + 2;
    if (parentheses != attributeLevel) return;
    if (token.is(tok::r_paren)) attributeLevel = -1;
    if (isNamed(token, "blocking") || isNamed(token, "__blocking__"))
      token.setIdentifierInfo(instance.getPreprocessor().getIdentifierInfo("weft_blocking"));
  }

  /// `ap_int` is a macro for `_BitInt`, whose width must be in parentheses.
  void respellBitInt(Token& token) {
    if (previous.is(tok::kw__BitInt) && token.is(tok::less)) {
      token.setKind(tok::l_paren);
      widthLevel = parentheses + 1;
    } else if (parentheses == widthLevel && token.is(tok::greater)) {
      token.setKind(tok::r_paren);
      widthLevel = -1;
    }
  }

  /// Clang allows `local` variables only in a kernel, so a function passes for one while it declares them.
  void allowLocalVariables(const Token& token) {
    if (disguised && (previous.is(tok::semi) || token.isOneOf(tok::l_brace, tok::r_brace))) {
      disguised->dropAttr<DeviceKernelAttr>();
      disguised = nullptr;
    }
    if (!token.is(tok::kw___local) || braces == 0) return;
    FunctionDecl* function = instance.getSema().getCurFunctionDecl();
    if (!function || function->hasAttr<DeviceKernelAttr>()) return;
    function->addAttr(DeviceKernelAttr::CreateImplicit(instance.getASTContext()));
    disguised = function;
  }

  CompilerInstance& instance;
  bool isForFpga;
  Declarations& declarations;
  std::vector<Declarations::LoopPragma> pendingPragmas;
  Token previous;
  /// Whether the token before `previous` was `struct` or the like.
  bool wasTag = false;
  int braces = 0;
  int parentheses = 0;
  /// The value of `parentheses` directly inside the current list of attributes, or the current width.
  int attributeLevel = -1;
  int widthLevel = -1;
  FunctionDecl* disguised = nullptr;
};

class LoopPragmaHandler : public PragmaHandler {
public:
  LoopPragmaHandler(StringRef name, Watcher& watcher) : PragmaHandler(name), watcher(watcher) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer, Token& token) override {
    std::string arguments;
    for (preprocessor.Lex(token); !token.isOneOf(tok::eod, tok::eof); preprocessor.Lex(token)) {
      if (!arguments.empty() && token.hasLeadingSpace()) arguments += ' ';
      arguments += preprocessor.getSpelling(token);
    }
    watcher.addPragma(getName(), std::move(arguments));
  }

private:
  Watcher& watcher;
};

} // namespace

void watchTokens(CompilerInstance& instance, bool isForFpga, Declarations& declarations) {
  Preprocessor& preprocessor = instance.getPreprocessor();
  auto watcher = std::make_unique<Watcher>(instance, isForFpga, declarations);
  // The preprocessor owns its handlers.
  for (StringRef name : loopPragmas) preprocessor.AddPragmaHandler(new LoopPragmaHandler(name, *watcher));
  // The token is the parser's own variable, and no other hook can change one.
  limitTokens(instance,
              [&watcher = *watcher](const Token& token) { watcher.see(const_cast<Token&>(token)); });
  preprocessor.addPPCallbacks(std::move(watcher));
}

} // namespace weft::compiler::fpga
