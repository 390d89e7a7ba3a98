davit_folder(gcp http)
target_link_libraries(gcp PRIVATE OpenSSL::Crypto)
