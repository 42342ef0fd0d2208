# Reads the BUILD files, so that there is no second list to keep.

# The top-level folders that are a collector_library.
function(tenure_collector_folders result)
  file(GLOB build_files RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS */BUILD.bazel)
  set(folders "")
  foreach(build_file IN LISTS build_files)
    file(STRINGS ${build_file} rule REGEX "^collector_library\\(")
    if(rule)
      cmake_path(GET build_file PARENT_PATH folder)
      list(APPEND folders ${folder})
    endif()
  endforeach()
  set(${result} ${folders} PARENT_SCOPE)
endfunction()

# The Abseil libraries, such as `statusor`, that the folders after `result` depend on.
function(tenure_abseil_libraries result)
  set(libraries "")
  foreach(folder IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/BUILD.bazel)
    file(READ ${folder}/BUILD.bazel text)
    string(REGEX MATCHALL "@com_google_absl//[a-z0-9_/:]+" labels "${text}")
    list(TRANSFORM labels REPLACE ".*[/:]" "")
    list(APPEND libraries ${labels})
  endforeach()
  list(REMOVE_DUPLICATES libraries)
  set(${result} ${libraries} PARENT_SCOPE)
endfunction()
