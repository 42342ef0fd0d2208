# Makes a shared library export what the public headers declare, with no list to keep.
#
# exports.map.in covers the C functions and namespace `tenure`. Inline code also calls into
# `tenure::internal`, which is otherwise private, so those names are read from the headers.
function(tenure_export_only_the_api target)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})

  set(internal_patterns "")
  foreach(header IN LISTS headers)
    file(READ "${header}" text)
    # Comments and attributes would hide the names.
    string(REGEX REPLACE "//[^\n]*|\\[\\[[^]]*]] ?|alignas\\([^)]*\\) |TENURE_INTERNAL_ABI_TAG " ""
           text "${text}")

    # Members are indented, so a name on a line that is not belongs to a namespace.
    string(REGEX MATCHALL "\n([^ \n#][^\n(;]*[ *&])?[A-Z][A-Za-z0-9]*\\(" functions "${text}")
    foreach(function IN LISTS functions)
      tenure_mangle(name "${function}")
      # What follows a function's name: its parameters, template arguments or an ABI tag.
      list(APPEND internal_patterns "_ZN6tenure8internal${name}[EIB]*")
    endforeach()

    string(REGEX MATCHALL "\n(class|struct) [A-Z][A-Za-z0-9]* (final )?[{:]" classes "${text}")
    foreach(class IN LISTS classes)
      tenure_mangle(name "${class}")
      list(APPEND internal_patterns "_ZN6tenure8internal${name}*" "_ZNK6tenure8internal${name}*")
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES internal_patterns)
  list(JOIN internal_patterns ";\n    " internal_patterns)

  set(script "${PROJECT_BINARY_DIR}/exports.map")
  configure_file(tools/cmake/exports.map.in "${script}" @ONLY)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${script}")
endfunction()

# The last capitalised name in `declaration` as it appears in a symbol, after its length.
function(tenure_mangle result declaration)
  string(REGEX REPLACE ".*[\n *&]([A-Z][A-Za-z0-9]*).*" "\\1" name "${declaration}")
  string(LENGTH ${name} length)
  set(${result} ${length}${name} PARENT_SCOPE)
endfunction()
