#include "builtins/library_file.h"
#include "builtins/pack/pack.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

using namespace llvm;

namespace weft::builtins {
namespace {

/// Copies functions into a module of their own, with internal copies of whatever they use.
class PieceBuilder final : ValueMaterializer {
public:
  explicit PieceBuilder(Module& library) : piece("", library.getContext()) {
    piece.setTargetTriple(library.getTargetTriple());
    piece.setDataLayout(library.getDataLayout());
  }

  std::string build(ArrayRef<Function*> overloads) {
    for (Function* overload : overloads) {
      Function* copy = declare(*overload);
      copy->setLinkage(GlobalValue::ExternalLinkage);
      copies[overload] = copy;
    }
    while (!withoutBody.empty()) copyBody(*withoutBody.pop_back_val());
    if (NamedMDNode* units = piece.getNamedMetadata("llvm.dbg.cu")) piece.eraseNamedMetadata(units);

    SmallVector<char, 0> bitcode;
    BitcodeWriter writer(bitcode);
    writer.writeModule(piece);
    writer.writeStrtab();
    return {bitcode.begin(), bitcode.end()};
  }

private:
  Value* materialize(Value* value) override {
    if (auto* function = dyn_cast<Function>(value)) return declare(*function);
    auto* table = dyn_cast<GlobalVariable>(value);
    if (!table) return nullptr;
    auto* copy = new GlobalVariable(piece, table->getValueType(), true, GlobalValue::InternalLinkage,
                                    table->getInitializer(), table->getName(), nullptr,
                                    GlobalValue::NotThreadLocal, table->getAddressSpace());
    copy->copyAttributesFrom(table);
    return copy;
  }

  Function* declare(Function& function) {
    Function* copy =
        Function::Create(function.getFunctionType(), GlobalValue::ExternalLinkage, function.getName(), piece);
    copy->copyAttributesFrom(&function);
    if (!function.isDeclaration()) {
      copy->setLinkage(GlobalValue::InternalLinkage);
      withoutBody.push_back(&function);
    }
    return copy;
  }

  void copyBody(Function& function) {
    auto* copy = cast<Function>(copies[&function]);
    for (auto [from, to] : zip(function.args(), copy->args())) copies[&from] = &to;
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(copy, &function, copies, CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                      nullptr, this);
  }

  Module piece;
  ValueToValueMapTy copies;
  SmallVector<Function*> withoutBody;
};

} // namespace

void writeLibrary(Module& library, raw_ostream& out) {
  std::map<StringRef, std::vector<Function*>> overloads;
  for (Function& function : library)
    if (!function.isDeclaration() && !function.hasLocalLinkage())
      overloads[splitMangledName(function.getName()).first].push_back(&function);

  std::string contents;
  auto append = [&, start = sizeof(Header) + overloads.size() * sizeof(Piece)](StringRef bytes) {
    contents.resize(alignTo(contents.size(), sizeof(Word)));
    Extent extent{Word(start + contents.size()), Word(bytes.size())};
    contents += bytes;
    return extent;
  };
  // The names are kept together, so that a search touches few pages.
  std::vector<Piece> pieces;
  pieces.reserve(overloads.size());
  for (StringRef name : make_first_range(overloads)) pieces.push_back({append(name), {}});
  for (auto [piece, functions] : zip(pieces, make_second_range(overloads)))
    piece.bitcode = append(PieceBuilder(library).build(functions));

  Header header{Word(libraryMagic), Word(pieces.size())};
  out.write(reinterpret_cast<const char*>(&header), sizeof header);
  out.write(reinterpret_cast<const char*>(pieces.data()), pieces.size() * sizeof(Piece));
  out << contents;
}

} // namespace weft::builtins
