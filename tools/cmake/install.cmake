# What is installed. No file names the prefix, so that it can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(DIRECTORY include/tenure TYPE INCLUDE FILES_MATCHING PATTERN *.h)
install(TARGETS tenure_tenure tenure_shared EXPORT tenure-targets
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS tenure_lox)
install(FILES LICENSE TYPE DOC)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/tenure")
write_basic_package_version_file(tenure-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT tenure-targets NAMESPACE tenure:: DESTINATION "${package_directory}")
install(FILES tools/cmake/tenure-config.cmake "${PROJECT_BINARY_DIR}/tenure-config-version.cmake"
        DESTINATION "${package_directory}")

file(RELATIVE_PATH libdir_to_includedir
     "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM abseil_libraries PREPEND absl_ OUTPUT_VARIABLE abseil_modules)
list(JOIN abseil_modules ", " abseil_modules)
foreach(module tenure tenure-runtime)
  configure_file(tools/cmake/${module}.pc.in ${module}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${module}.pc"
          DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()
