# Defines tenure::tenure, the static library, and tenure::shared.

# A C program needs the C++ runtime too, which CMake links only if it knows the language.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()

include(CMakeFindDependencyMacro)
if(NOT TARGET absl::statusor)
  find_dependency(absl CONFIG)
endif()
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/tenure-targets.cmake")
