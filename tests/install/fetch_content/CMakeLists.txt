# A C project that builds Cairn from the git repository at URL, and SOURCE against it.
cmake_minimum_required(VERSION 3.22)
project(Caller LANGUAGES C)

include(FetchContent)
FetchContent_Declare(Cairn GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(Cairn)
add_executable(caller ${SOURCE})
target_link_libraries(caller PRIVATE Cairn::cairn)
