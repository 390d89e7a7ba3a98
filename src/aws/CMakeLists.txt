davit_folder(aws http)
target_link_libraries(aws PRIVATE pugixml::pugixml)
