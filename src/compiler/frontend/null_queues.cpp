#include "compiler/frontend/null_queues.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>

using namespace clang;

namespace weft::compiler {
namespace {

class NullQueueMender : public ASTConsumer, DynamicRecursiveASTVisitor {
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    if (context->getLangOpts().Blocks)
      for (Decl* declaration : group) TraverseDecl(declaration);
    return true;
  }

  void Initialize(ASTContext& given) override { context = &given; }

  bool VisitBinaryOperator(BinaryOperator* operation) override {
    QualType type = operation->getLHS()->getType();
    if (!operation->isEqualityOp() || !(type->isQueueT() || type->isClkEventT())) return true;
    operation->setLHS(bitsOf(operation->getLHS()));
    operation->setRHS(bitsOf(operation->getRHS()));
    return true;
  }

  /// By way of memory, since no instruction converts an opaque type.
  Expr* bitsOf(Expr* value) const {
    QualType type = value->getType();
    auto* stored = new (*context) CompoundLiteralExpr(
        value->getBeginLoc(), context->getTrivialTypeSourceInfo(type), type, VK_LValue, value, false);
    return ImplicitCastExpr::Create(*context, context->UnsignedLongTy, CK_LValueToRValueBitCast, stored,
                                    nullptr, VK_PRValue, {});
  }

  bool VisitCastExpr(CastExpr* conversion) override {
    if (conversion->getCastKind() == CK_NullToPointer && conversion->getType()->isQueueT())
      conversion->setCastKind(CK_ZeroToOCLOpaqueType);
    return true;
  }

  ASTContext* context = nullptr;
};

} // namespace

std::unique_ptr<ASTConsumer> makeNullQueueMender() { return std::make_unique<NullQueueMender>(); }

} // namespace weft::compiler
