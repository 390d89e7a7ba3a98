# Each folder here is one controller. None links another.
add_library(controllers INTERFACE)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${name})
  target_link_libraries(controllers INTERFACE ${name})
endforeach()
