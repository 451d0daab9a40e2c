# Run by CPack on the staged installation: moves or links its parts to where Debian looks for them.
set(root "${CPACK_TEMPORARY_DIRECTORY}")
set(prefix "${root}${CPACK_PACKAGING_INSTALL_PREFIX}")
set(doc_folder "${root}/usr/share/doc/${CPACK_PACKAGE_NAME}")

file(MAKE_DIRECTORY "${root}/usr/bin" "${root}/usr/lib/cmake" "${root}/usr/share/doc")
file(RENAME "${prefix}/etc" "${root}/etc")
file(RENAME "${prefix}/share/doc/weft" "${doc_folder}")
file(REMOVE_RECURSE "${prefix}/share")
file(COPY_FILE "${doc_folder}/LICENSE" "${doc_folder}/copyright")
# CPack would count weftc in the installed size once for each relative link to it.
file(GLOB tools "${prefix}/compat/bin/*")
foreach(link IN LISTS tools ITEMS "${root}/usr/bin/weftc")
  file(CREATE_LINK "${CPACK_PACKAGING_INSTALL_PREFIX}/bin/weftc" "${link}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${CPACK_PACKAGING_INSTALL_PREFIX}/bin/weft" "${root}/usr/bin/weft" SYMBOLIC)
file(CREATE_LINK ../weft/lib/cmake/Weft "${root}/usr/lib/cmake/Weft" SYMBOLIC)
