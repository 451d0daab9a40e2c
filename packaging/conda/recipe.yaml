# Packs what scripts/package has built, which it names in these variables.
package:
  name: weft-opencl
  version: ${{ env.get("WEFT_VERSION") }}

build:
  script:
    env:
      WEFT_BUILD: ${{ env.get("WEFT_BUILD") }}
      WEFT_CMAKE: ${{ env.get("WEFT_CMAKE") }}
    content: |
      "$WEFT_CMAKE" --install "$WEFT_BUILD" --strip --prefix "$PREFIX/lib/weft"
      cd "$PREFIX"
      mv lib/weft/etc lib/weft/share .
      mkdir -p bin lib/cmake
      ln -s ../lib/weft/bin/weft ../lib/weft/bin/weftc bin
      ln -s ../weft/lib/cmake/Weft lib/cmake
  dynamic_linking:
    # The programs need only glibc, and already know where their own files are.
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28
    - ocl-icd
    - llvm-spirv-19

about:
  summary: An OpenCL 3.1 driver and compiler for CPUs and NVIDIA GPUs
  license: Apache-2.0
