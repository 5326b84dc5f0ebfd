# The bindings use the installed headers alone. Each is built where its tools are found.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(HYPRE_FOUND)
  add_subdirectory(hypre)
endif()
