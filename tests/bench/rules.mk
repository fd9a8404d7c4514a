# make bench measures draftd against the peer and prints the table. It takes about 25 minutes.
# BENCH=peer,scale runs only those parts. PUBLISH=1 puts a whole run's figures and chart in docs/.

.PHONY: bench

bench:
	@deploy/setup.sh test bench
	@+$(MAKE) --no-print-directory -j$$(nproc) all $(BUILD)/bench/bare tests/bench/peer/node_modules $(GITHUB_DESCRIPTION)
	@DRAFTD_BIN=$(BUILD)/draftd GITHUB_DESCRIPTION=$(GITHUB_DESCRIPTION) \
		node tests/bench/run.mjs $(BUILD)/bench $(if $(PUBLISH),--publish) $(if $(BENCH),--only $(BENCH))

$(BUILD)/bench/bare: tests/bench/bare.c
	@mkdir -p $(@D)
	@$(COMPILE) -o $@ $< $$(pkg-config --libs sqlite3)

# better-sqlite3 is compiled against the headers of the Node that runs it.
tests/bench/peer/node_modules: tests/bench/peer/package-lock.json
	cd $(<D) && npm_config_nodedir=$$(node -p 'path.dirname(path.dirname(fs.realpathSync(process.execPath)))') \
		npm ci --no-audit --no-fund --loglevel error
	@touch $@
