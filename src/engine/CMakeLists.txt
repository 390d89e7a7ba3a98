davit_folder(engine kube)
target_link_libraries(engine PRIVATE PkgConfig::prometheus)
