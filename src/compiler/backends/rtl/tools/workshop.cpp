#include "compiler/backends/rtl/tools/workshop.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace weft::compiler::rtl {

Expected<std::string> findTool(ArrayRef<StringRef> names, StringRef advice) {
  static char anchor;
  SmallString<128> own(
      sys::path::parent_path(sys::path::parent_path(sys::fs::getMainExecutable(nullptr, &anchor))));
  sys::path::append(own, "hardware-tools", "bin");
  for (StringRef name : names) {
    if (ErrorOr<std::string> path = sys::findProgramByName(name, {own})) return *path;
    if (ErrorOr<std::string> path = sys::findProgramByName(name)) {
      SmallString<128> absolute(*path);
      if (!sys::fs::make_absolute(absolute)) return absolute.str().str();
    }
  }
  return createStringError("'" + names.back() + "' is not on PATH; " + advice);
}

Expected<std::unique_ptr<Workshop>> Workshop::open() {
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("weft-hardware", folder))
    return createStringError("cannot make a temporary folder: " + error.message());
  return std::unique_ptr<Workshop>(new Workshop(folder.str().str()));
}

Workshop::~Workshop() { std::ignore = sys::fs::remove_directories(folder); }

Error Workshop::write(StringRef name, StringRef bytes) const {
  return writeToOutput((folder + "/" + name).str(), [&](raw_ostream& out) {
    out << bytes;
    return Error::success();
  });
}

Expected<std::string> Workshop::read(StringRef name) const {
  auto file = MemoryBuffer::getFile(folder + "/" + name);
  if (!file) return createFileError(name, file.getError());
  return (*file)->getBuffer().str();
}

Error Workshop::run(ArrayRef<std::string> words) const {
  constexpr size_t quotedBytes = 1500;
  // WebAssembly tools see only their working directory, and a parent's `make` must not steer this one.
  SmallVector<StringRef> command{"env", "-C", folder, "-u", "MAKEFLAGS", "-u", "MAKELEVEL"};
  append_range(command, words);
  std::string log = folder + "/log";
  std::ignore = sys::fs::remove(log);
  std::string problem;
  if (sys::ExecuteAndWait("/usr/bin/env", command, std::nullopt,
                          {StringRef(), StringRef(log), StringRef(log)}, 0, 0, &problem) == 0)
    return Error::success();
  std::string output = expectedToOptional(read("log")).value_or("");
  StringRef end =
      output.size() > quotedBytes ? StringRef(output).take_back(quotedBytes).split('\n').second : output;
  return createStringError(sys::path::filename(words.front()) + " failed" +
                           (problem.empty() ? "" : " (" + problem + ")") + ":\n" + end.rtrim());
}

} // namespace weft::compiler::rtl
