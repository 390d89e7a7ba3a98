davit_folder(base)
target_link_libraries(base PRIVATE OpenSSL::Crypto PkgConfig::crypt PkgConfig::re2 PkgConfig::yaml)
