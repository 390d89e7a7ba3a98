davit_folder(access engine aws ocm)
target_link_libraries(access PRIVATE PkgConfig::re2)
