davit_folder(kube http)
target_link_libraries(kube PRIVATE PkgConfig::re2)

# The shipped CRDs, as the entries of a C++ map.
file(GLOB crds CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/deploy/crds/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${crds})
set(entries "")
foreach(crd ${crds})
  cmake_path(GET crd STEM plural)
  file(READ ${crd} text)
  string(APPEND entries "{\"${plural}\", R\"crd(${text})crd\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/shipped_crds.inc CONTENT "@entries@" @ONLY)
target_include_directories(kube PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
