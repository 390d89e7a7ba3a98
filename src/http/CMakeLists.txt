davit_folder(http base)
target_link_libraries(http PRIVATE CURL::libcurl ${civetweb})
