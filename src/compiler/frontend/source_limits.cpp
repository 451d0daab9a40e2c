#include "compiler/frontend/source_limits.h"

#include "base/limits.h"
#include "base/os/supervisor.h"
#include "compiler/frontend/diagnose.h"
#include "compiler/frontend/watched_instance.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace weft::compiler {
namespace {

constexpr std::string_view nestingOptions[] = {"-fbracket-depth=", "-ftemplate-depth=", "-fconstexpr-depth="};

class TokenCounter : public PPCallbacks {
public:
  explicit TokenCounter(const SourceManager& sources) : sources(sources) {}

  /// A macro counts too, since it may expand to nothing.
  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange, const MacroArgs*) override {
    count(name);
  }

  void count(const Token& token) {
    if (++seen <= most) return;
    PresumedLoc where = sources.getPresumedLoc(token.getLocation());
    std::string place =
        where.isValid() ? std::string(" at ") + where.getFilename() + ':' + std::to_string(where.getLine())
                        : "";
    abandonBuild("with its macros expanded, the source exceeds " + limits::tokens.describe() + place);
  }

private:
  const SourceManager& sources;
  uint64_t seen = 0;
  uint64_t most = limits::tokens.value();
};

class SilentErrorReporter : public ASTConsumer {
public:
  explicit SilentErrorReporter(DiagnosticsEngine& diagnostics) : diagnostics(diagnostics) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl* declaration : group) check(*declaration);
    return true;
  }

private:
  void check(const Decl& declaration) {
    if (diagnostics.hasErrorOccurred()) return;
    if (const auto* scope = dyn_cast<DeclContext>(&declaration))
      for (const Decl* inner : scope->decls()) check(*inner);
    if (const auto* function = dyn_cast<FunctionDecl>(&declaration);
        function && function->doesThisDeclarationHaveABody())
      check(function->getBody());
    const auto* variable = dyn_cast<VarDecl>(&declaration);
    if (!variable || !variable->getInit() || !variable->getInit()->containsErrors()) return;
    bool isEvents = variable->getType()->getBaseElementTypeUnsafe()->isEventT();
    diagnose(diagnostics, variable->getLocation(),
             isEvents ? "a list cannot initialise an event with this; write 0 or (event_t)0"
                      : "this variable's initialiser is not supported");
  }

  void check(const Stmt* statement) {
    if (!statement || diagnostics.hasErrorOccurred()) return;
    const auto* expression = dyn_cast<Expr>(statement);
    if (!expression)
      for (const Stmt* inner : statement->children()) check(inner);
    else if (expression->containsErrors())
      diagnose(diagnostics, expression->getExprLoc(),
               "this expression is not supported; in a list of events, write (event_t)0 for 0");
  }

  DiagnosticsEngine& diagnostics;
};

} // namespace

std::vector<std::string> nestingArguments() {
  std::vector<std::string> arguments;
  for (std::string_view option : nestingOptions)
    arguments.push_back(std::string(option) + std::to_string(limits::nesting.value()));
  // The compiler proper takes this one's value as a word of its own.
  arguments.front() = "-fbracket-depth";
  arguments.insert(arguments.begin() + 1, std::to_string(limits::nesting.value()));
  return arguments;
}

void nameNestingVariable(std::string& log) {
  for (std::string_view option : nestingOptions)
    for (size_t at = 0; (at = log.find(option, at)) != std::string::npos;)
      log.replace(at, option.size() - 1, limits::nesting.variable);
}

void limitTokens(CompilerInstance& instance, llvm::unique_function<void(const Token&)> watcher) {
  Preprocessor& preprocessor = instance.getPreprocessor();
  auto counter = std::make_unique<TokenCounter>(instance.getSourceManager());
  // This adds the tokens of directives and of macros' arguments, which leave the preprocessor's count alone.
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([&preprocessor, &counter = *counter, watcher = std::move(watcher),
                                &own = static_cast<WatchedInstance&>(instance).watcher,
                                parsed = preprocessor.getTokenCount()](const Token& token) mutable {
    counter.count(token);
    if (std::exchange(parsed, preprocessor.getTokenCount()) == preprocessor.getTokenCount()) return;
    watcher(token);
    // The token is the parser's own variable, and no other hook can change one.
    own(const_cast<Token&>(token));
  });
  preprocessor.addPPCallbacks(std::move(counter));
}

std::unique_ptr<ASTConsumer> makeSilentErrorReporter(CompilerInstance& instance) {
  return std::make_unique<SilentErrorReporter>(instance.getDiagnostics());
}

} // namespace weft::compiler
