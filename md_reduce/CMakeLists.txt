psammos_add_module(md_reduce src/groups.cpp src/restraints.cpp src/schedule.cpp)
target_link_libraries(psammos_md_reduce PUBLIC psammos::core)
