# Run as a script: writes OUTPUT, which defines the functions of build_id.h, from the files named in INPUTS.
file(STRINGS "${INPUTS}" inputs ENCODING UTF-8)
set(digests "${VERSION} ${LLVM_VERSION}")
foreach(input IN LISTS inputs)
  file(SHA256 "${input}" digest)
  string(APPEND digests " ${digest}")
endforeach()
string(SHA256 id "${digests}")
string(SUBSTRING "${id}" 0 16 id)

file(WRITE "${OUTPUT}" "#include \"image/build_id.h\"
std::string_view weft::image::releaseVersion() { return \"${VERSION}\"; }
std::string_view weft::image::buildId() { return \"${id}\"; }
")
