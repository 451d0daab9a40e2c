#include "tools/weftc/profile_report.h"

#include "profile/formats.h"
#include "tools/weftc/tool.h"

using namespace llvm;

namespace weft {

int reportProfile(ArrayRef<StringRef> arguments) {
  if (arguments.empty())
    return failAs("weftc", BadUsage, createStringError("'--profile-report' needs a folder"));
  profile::Profile found = profile::readProfile(arguments.front().str());
  std::string summary;
  raw_string_ostream summaryStream(summary);
  writeText(summaryStream, found, false);
  errs() << '\n' << summary;
  int status = Succeeded;
  for (StringRef path : arguments.drop_front()) {
    std::string text;
    raw_string_ostream out(text);
    if (path.ends_with_insensitive(".html"))
      writeHtml(out, found);
    else if (path.ends_with_insensitive(".json"))
      writeJson(out, found);
    else
      writeText(out, found, true);
    if (Error error = writeFile(path, text)) status = failAs("weft", BuildFailed, std::move(error));
  }
  return status;
}

} // namespace weft
