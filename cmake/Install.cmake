# cmake --install and cpack. Nothing installed holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Cairn)

set(libraries cairn_shared)
install(TARGETS cairn_shared EXPORT CairnTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT CairnTargets NAMESPACE Cairn:: DESTINATION ${package_folder})
install(DIRECTORY amg/api/include/ linalg/exec/include/ TYPE INCLUDE)
if(HYPRE_FOUND)
  list(APPEND libraries cairn_hypre)
  install(TARGETS cairn_hypre EXPORT CairnHypreTargets)
  install(EXPORT CairnHypreTargets NAMESPACE Cairn:: DESTINATION ${package_folder})
  install(DIRECTORY amg/bindings/hypre/include/ TYPE INCLUDE)
  install(FILES cmake/FindHYPRE.cmake DESTINATION ${package_folder})
endif()
if(CAIRN_PROGRAMS)
  set(programs cairn_program amg2006 amg2023)
  install(TARGETS ${programs})
  install(FILES drivers/amg2006/ring.in DESTINATION ${CMAKE_INSTALL_DATADIR}/cairn)
endif()
# CUDA, hypre and AmgX are often outside the loader's path, and stay where the build found them.
set_property(TARGET ${libraries} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
set_target_properties(${libraries} ${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(DIRECTORY drivers/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/cairn PATTERN build* EXCLUDE)
install(DIRECTORY docs/ TYPE DOC)

configure_package_config_file(cmake/CairnConfig.cmake.in package/CairnConfig.cmake
  INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/CairnConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/CairnConfig.cmake ${PROJECT_BINARY_DIR}/package/CairnConfigVersion.cmake
  DESTINATION ${package_folder})

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH include_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/cairn.pc.in package/cairn.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/cairn.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME cairn-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
include(CPack)
