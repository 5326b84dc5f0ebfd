if(HYPRE_FOUND)
  add_subdirectory(hypre)
endif()
