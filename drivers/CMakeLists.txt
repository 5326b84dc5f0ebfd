find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

