// A routine is a function whose calls stay. It becomes an item function, and each call hands on the fixed
// parameters that it uses; the others are poison. It has no barrier, and nothing through which a work-item
// could see another.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

constexpr llvm::StringLiteral routineTag = "weft.routine";
/// Also on the versions of a routine that run a vector of work-items.
constexpr llvm::StringLiteral vectorRoutineTag = "weft.vector-routine";

inline bool isRoutine(const llvm::Function& function) { return function.hasFnAttribute(routineTag); }

/// Null unless the instruction calls one.
llvm::Function* calledRoutine(const llvm::Instruction& instruction);

/// All that the callers reach, each before those that call it.
llvm::SmallVector<llvm::Function*> routinesOf(llvm::ArrayRef<const llvm::Function*> callers);

/// Has each call in an item function pass on that one's fixed parameters, where the routine has come to use
/// them.
void handOnParameters(llvm::Function& caller);

/// These three count in the routines that the function reaches, each once.
bool anyInstruction(const llvm::Function& function, llvm::function_ref<bool(const llvm::Instruction&)> test);
void forEachInstruction(const llvm::Function& function,
                        llvm::function_ref<void(const llvm::Instruction&)> visit);
uint64_t sizeWithRoutines(const llvm::Function& function);

} // namespace weft::compiler
