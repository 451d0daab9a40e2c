#include "hip/code_object.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace weft::test::hip {
namespace {

constexpr unsigned char hsaAbi = 64;
constexpr unsigned char version5 = 3;
constexpr uint32_t metadataNote = 32;
constexpr uint32_t absoluteRelocation = 3;
constexpr uint32_t relativeRelocation = 13;
/// In a descriptor.
constexpr size_t propertiesOffset = 56;
constexpr uint16_t narrowWaves = 1 << 10;
constexpr uint16_t dynamicStack = 1 << 11;

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

template <class T>
T readAt(std::string_view bytes, uint64_t offset) {
  require(offset + sizeof(T) <= bytes.size(), "the file is cut short");
  T value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

/// A value of MessagePack. A map's items are its keys and values in turn.
struct Packed {
  uint64_t number = 0;
  std::string_view text;
  std::vector<Packed> items;

  explicit Packed(std::string_view& bytes) {
    auto take = [&](size_t size) {
      require(size <= bytes.size(), "the metadata is cut short");
      bytes.remove_prefix(size);
      return std::string_view(bytes.data() - size, size);
    };
    auto takeNumber = [&](size_t size) {
      uint64_t value = 0;
      for (unsigned char byte : take(size)) value = value << 8 | byte;
      return value;
    };
    uint64_t tag = takeNumber(1);
    uint64_t count = 0;
    if (tag < 0x80)
      number = tag;
    else if (tag < 0x90)
      count = (tag - 0x80) * 2;
    else if (tag < 0xa0)
      count = tag - 0x90;
    else if (tag < 0xc0)
      text = take(tag - 0xa0);
    else if (tag == 0xc2 || tag == 0xc3)
      number = tag - 0xc2;
    else if (tag >= 0xcc && tag <= 0xcf)
      number = takeNumber(1 << (tag - 0xcc));
    else if (tag == 0xd9 || tag == 0xda)
      text = take(takeNumber(tag - 0xd8));
    else if (tag == 0xdc || tag == 0xde)
      count = takeNumber(2) * (tag == 0xde ? 2 : 1);
    else
      require(false, "the metadata has an unexpected type");
    while (count-- != 0) items.emplace_back(bytes);
  }

  const Packed& operator[](std::string_view key) const {
    for (size_t i = 0; i + 1 < items.size(); i += 2)
      if (items[i].text == key) return items[i + 1];
    throw std::runtime_error("the metadata lacks " + std::string(key));
  }
};

void checkHeader(const Elf64_Ehdr& header, uint32_t machine) {
  require(std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64,
          "this is no ELF file");
  require(header.e_type == ET_DYN && header.e_machine == EM_AMDGPU && header.e_ident[EI_OSABI] == hsaAbi,
          "this is no linked code object");
  require(header.e_ident[EI_ABIVERSION] == version5, "the code object's version is not 5");
  require((header.e_flags & 0xff) == machine, "the code is for another model");
  require((header.e_flags & 0xa00) == 0, "the code needs one setting of xnack or sramecc");
}

KernelCode readKernel(const Packed& kernel, CodeObject& object) {
  auto found = object.variables.find(std::string(kernel[".symbol"].text));
  require(found != object.variables.end() && found->second.size() == 64, "a kernel has no descriptor");
  uint16_t properties = 0;
  std::memcpy(&properties, &found->second[propertiesOffset], sizeof properties);
  require(!(properties & dynamicStack), "a kernel's stack has no known size");
  KernelCode code{.descriptor = static_cast<uint64_t>(found->second.data() - object.memory.data()),
                  .lanes = properties & narrowWaves ? 32U : 64U,
                  .localBytes = kernel[".group_segment_fixed_size"].number,
                  .privateBytes = kernel[".private_segment_fixed_size"].number,
                  .registers = kernel[".vgpr_count"].number,
                  .mostThreads = kernel[".max_flat_workgroup_size"].number};
  for (const Packed& argument : kernel[".args"].items) {
    std::string_view kind = argument[".value_kind"].text;
    require(kind != "hidden_hostcall_buffer" && kind != "hidden_heap_v1",
            "a kernel asks for the host's help");
    if (!kind.starts_with("hidden_"))
      code.argumentBytes = argument[".offset"].number + argument[".size"].number;
  }
  return code;
}

} // namespace

CodeObject::CodeObject(const void* start, uint32_t machine) {
  auto header = readAt<Elf64_Ehdr>({static_cast<const char*>(start), sizeof(Elf64_Ehdr)}, 0);
  checkHeader(header, machine);
  // As in HIP, which is not told the size.
  file.assign(static_cast<const char*>(start), header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr));

  for (size_t i = 0; i < header.e_phnum; ++i) {
    auto segment = readAt<Elf64_Phdr>(file, header.e_phoff + i * sizeof(Elf64_Phdr));
    if (segment.p_type != PT_LOAD) continue;
    memory.resize(std::max(memory.size(), segment.p_vaddr + segment.p_memsz));
    file.copy(reinterpret_cast<char*>(&memory[segment.p_vaddr]), segment.p_filesz, segment.p_offset);
  }

  auto sectionAt = [&](size_t i) {
    return readAt<Elf64_Shdr>(file, header.e_shoff + i * sizeof(Elf64_Shdr));
  };
  std::vector<Elf64_Sym> symbols;
  std::vector<Elf64_Rela> relocations;
  std::string_view metadata;
  for (size_t i = 0; i < header.e_shnum; ++i) {
    Elf64_Shdr section = sectionAt(i);
    uint64_t end = section.sh_offset + section.sh_size;
    for (uint64_t at = section.sh_offset; section.sh_type == SHT_RELA && at < end; at += sizeof(Elf64_Rela))
      relocations.push_back(readAt<Elf64_Rela>(file, at));
    for (uint64_t at = section.sh_offset; section.sh_type == SHT_DYNSYM && at < end;
         at += sizeof(Elf64_Sym)) {
      const Elf64_Sym& symbol = symbols.emplace_back(readAt<Elf64_Sym>(file, at));
      std::string name = &file.at(sectionAt(section.sh_link).sh_offset + symbol.st_name);
      require(name.empty() || symbol.st_shndx != SHN_UNDEF, name + " is undefined");
      if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT)
        variables[name] = std::span(memory).subspan(symbol.st_value, symbol.st_size);
    }
    if (section.sh_type != SHT_NOTE) continue;
    if (auto note = readAt<Elf64_Nhdr>(file, section.sh_offset); note.n_type == metadataNote)
      metadata = std::string_view(file).substr(section.sh_offset + sizeof note + 8, note.n_descsz);
  }

  for (const Elf64_Rela& relocation : relocations) {
    uint32_t type = ELF64_R_TYPE(relocation.r_info);
    require(type == absoluteRelocation || type == relativeRelocation, "a relocation has an unexpected type");
    uint64_t address = reinterpret_cast<uintptr_t>(memory.data()) +
                       symbols.at(ELF64_R_SYM(relocation.r_info)).st_value + relocation.r_addend;
    std::memcpy(&memory.at(relocation.r_offset), &address, sizeof address);
  }

  Packed root(metadata);
  for (const Packed& kernel : root["amdhsa.kernels"].items)
    kernels[std::string(kernel[".name"].text)] = readKernel(kernel, *this);
}

} // namespace weft::test::hip
