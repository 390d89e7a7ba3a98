# Two units for clang-tidy, never built: all of src, and all of the tests. Most of its time goes into library headers,
# once for each unit, so this is many times quicker than checking file by file.
foreach(tree src tests)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${tree}/*.cpp)
  add_library(lint_${tree} OBJECT EXCLUDE_FROM_ALL ${sources})
  set_target_properties(lint_${tree} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS ON)
  target_include_directories(lint_${tree} PRIVATE src tests/unit ${PROJECT_BINARY_DIR}/src/kube/generated)
  target_link_libraries(lint_${tree} PRIVATE davit_settings GTest::gmock)
endforeach()
