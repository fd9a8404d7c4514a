# libFuzzer on each parser that is written here. `make fuzz` gives each in turn FUZZ_SECONDS of processor time.

FUZZERS ?= $(filter-out fuzz,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZ_SECONDS ?= 600
FUZZED := $(BUILD)/fuzz
FUZZER_FLAGS := CC=clang SANITIZE=fuzzer-no-link,address,undefined CFLAGS='-O1 -g'
SUITES += test-fuzz
BUILD_FOR_test-fuzz := fuzzers

.PHONY: fuzz fuzzers

fuzzers:
	@+$(call build_in,$(FUZZED),$(FUZZER_FLAGS) $(FUZZERS:%=$(FUZZED)/fuzz-%))

$(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/fuzz.o $(ARCHIVE)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

fuzz:
	@deploy/setup.sh test
	@+$(SUBMAKE) fuzzers
	@tests/fuzz/run.sh $(FUZZED) $(RESULTS)/fuzz.tally $(FUZZ_SECONDS) $(FUZZERS)

test-fuzz: fuzzers
	@tests/fuzz/run.sh $(FUZZED) $(RESULTS)/fuzz.tally 2 $(FUZZERS)

-include $(wildcard $(BUILD)/obj/tests/fuzz/*.d)
