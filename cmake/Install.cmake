# What `cmake --install` puts under the prefix. The .deb and the tarball start from the same tree.
include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})
set(completion $<TARGET_FILE_DIR:davit>/completion)

install(TARGETS davit)
install(FILES ${completion}.bash DESTINATION ${share}/bash-completion/completions RENAME davit)
install(FILES ${completion}.zsh DESTINATION ${share}/zsh/site-functions RENAME _davit)
install(DIRECTORY deploy examples DESTINATION ${share}/davit)
install(FILES README.md LICENSE DESTINATION ${share}/doc/davit)
install(DIRECTORY docs DESTINATION ${share}/doc/davit)

# The manual's links lead to these two, which are kept out of doc/ because slim systems drop that.
foreach(folder deploy examples)
  file(CREATE_LINK ../../davit/${folder} ${PROJECT_BINARY_DIR}/${folder} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${folder} DESTINATION ${share}/doc/davit)
endforeach()
