# Builds the fuzzer from the readers' sources alone. .ci/fuzz runs this from the project's root.
sources := tests/fuzz/readers.cpp $(wildcard planewave/src/upf*.cpp) \
  $(patsubst %,core/src/%.cpp,harmonics lattice output_file text) \
  $(patsubst %,grid/src/%.cpp,basis_set operators recording task_list) \
  $(patsubst %,examples/com/%.cpp,data_file dump_file) \
  $(patsubst %,examples/grid/%.cpp,cube_file elements matrix_market task_file xyz_file) \
  $(patsubst %,examples/scf/%.cpp,arithmetic bravais cards input k_points namelists)
objects := $(sources:%.cpp=build/fuzz/%.o)
sanitizers := -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

build/fuzz/readers: $(objects)
	$(CXX) $(sanitizers) $^ -o $@

build/fuzz/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++23 -O1 -gline-tables-only -MMD -MP -D_GLIBCXX_ASSERTIONS $(sanitizers) \
	  $(patsubst %,-I%/include,core grid planewave build/host/core) -Iexamples $(KOKKOS_FLAGS) \
	  -c $< -o $@

-include $(objects:.o=.d)
