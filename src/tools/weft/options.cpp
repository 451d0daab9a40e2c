#include "tools/weft/options.h"

namespace weft::tool {

std::vector<std::string> Options::parse(std::span<const std::string> words,
                                        const std::string& command) const {
  std::vector<std::string> operands;
  for (auto word = words.begin(); word != words.end(); ++word) {
    std::string name = word->substr(0, word->find('='));
    if (endAtOperand && (*word == "--" || !word->starts_with('-')))
      return {word + (*word == "--"), words.end()};
    if (!word->starts_with('-'))
      operands.push_back(*word);
    else if (flags.contains(*word))
      flags.at (*word)();
    else if (!values.contains(name))
      throw std::runtime_error("unknown option '" + *word + "'; see 'weft " + command + " --help'");
    else if (name != *word)
      values.at(name)(word->substr(name.size() + 1));
    else if (word + 1 != words.end() && !(endAtOperand && word[1] == "--"))
      values.at(name)(*++word);
    else
      throw std::runtime_error("'" + name + "' needs a value");
  }
  return operands;
}

cl_device_type deviceTypeNamed(const std::string& name) {
  static const std::map<std::string, cl_device_type> types{
      {"cpu", CL_DEVICE_TYPE_CPU}, {"gpu", CL_DEVICE_TYPE_GPU}, {"accelerator", CL_DEVICE_TYPE_ACCELERATOR}};
  if (!types.contains(name)) throw std::runtime_error("'--device' needs cpu, gpu or accelerator");
  return types.at(name);
}

} // namespace weft::tool
