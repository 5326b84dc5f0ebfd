# A caller that enables LANGUAGE alone and builds SOURCE against PART of an installed Cairn.
cmake_minimum_required(VERSION 3.22)
project(Caller LANGUAGES ${LANGUAGE})

find_package(Cairn 0.1 REQUIRED)
add_executable(caller ${SOURCE})
target_link_libraries(caller PRIVATE Cairn::${PART})
