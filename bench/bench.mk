# bench/ is a module of its own, which keeps the peer out of the product's go.mod.
.PHONY: bench bench-log bench-wide bench-programs

bench: bench-log
	$(MAKE) bench-wide

bench-wide: verifier bench-programs
	bin/bench/wide $(WIDE_FLAGS)

bench-log: bench-programs
	bin/bench/appends -dir bin/bench $(BENCH_FLAGS)

bench-programs:
	go build -o bin/ ./cmd/...
	go build -C bench -o ../bin/bench/ ./...
