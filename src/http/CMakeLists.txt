davit_folder(http base)
target_link_libraries(http PRIVATE CURL::libcurl ${civetweb})
set_property(SOURCE transfer.cpp PROPERTY COMPILE_DEFINITIONS DAVIT_VERSION="${PROJECT_VERSION}")
