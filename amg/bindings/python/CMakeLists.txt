# The package is laid out in the build tree as it is installed: PYTHONPATH=build/python finds it.
set(package ${PROJECT_BINARY_DIR}/python/cairn)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cairn cairn/*.py cairn/*.pyi cairn/py.typed)
foreach(name IN LISTS files)
  configure_file(cairn/${name} ${package}/${name} COPYONLY)
endforeach()
add_custom_target(cairn_python)
set_target_properties(cairn_python PROPERTIES INTERPRETER ${Python_EXECUTABLE})

# A module holds the whole library.
function(cairn_python_module name)
  set(target cairn_python${name})
  nanobind_add_module(${target} NB_SUPPRESS_WARNINGS NB_DOMAIN cairn${name} module.cpp session.cpp ${ARGN})
  get_property(layers GLOBAL PROPERTY CAIRN_LAYERS)
  target_link_libraries(${target} PRIVATE ${layers})
  target_include_directories(${target} PRIVATE ..)
  target_compile_definitions(${target} PRIVATE CAIRN_MODULE=${name})
  target_link_options(${target} PRIVATE
    LINKER:--as-needed LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${package}
    INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(cairn_python ${target})
  install(TARGETS ${target} LIBRARY DESTINATION cairn COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

# Since this one defines every name of MPI's that the library uses, the linker leaves MPI out of it.
cairn_python_module(_serial one_process/calls.cpp one_process/placeholders.cpp)
if(MPI_CXX_FOUND)
  cairn_python_module(_parallel)
endif()
target_compile_options(nanobind-static PRIVATE -w)  # Its warnings are not ours to mend.

# A wheel carries fmt, which few machines have in the same version.
get_target_property(fmt_kind fmt::fmt TYPE)
if(fmt_kind STREQUAL SHARED_LIBRARY)
  get_target_property(fmt_file fmt::fmt LOCATION)
  file(REAL_PATH ${fmt_file} fmt_file)
  install(FILES ${fmt_file} RENAME $<TARGET_SONAME_FILE_NAME:fmt::fmt> DESTINATION cairn
    COMPONENT python EXCLUDE_FROM_ALL)
endif()
