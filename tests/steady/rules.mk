# make soak-load keeps one server under a mixed load for MINUTES, and fails if its memory or its descriptors grow.

.PHONY: soak-load

soak-load: MINUTES ?= 30
soak-load:
	@deploy/setup.sh test
	@+$(SUBMAKE) -j$(JOBS) all
	@DRAFTD_BIN=$${DRAFTD_BIN:-$(BUILD)/draftd} MINUTES=$(MINUTES) node tests/steady/steady.test.mjs
