davit_folder(control_plane access)
target_link_libraries(control_plane PRIVATE PkgConfig::re2)
